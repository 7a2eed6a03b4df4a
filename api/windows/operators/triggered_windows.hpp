#pragma once

#include <memory>
#include <span>
#include <vector>

#include "freshet/api/windows/operators/window_runtime.hpp"
#include "freshet/api/windows/state/pane.hpp"
#include "freshet/api/windows/state/sorted_state.hpp"
#include "freshet/api/windows/triggers/trigger.hpp"

namespace freshet::detail {

/// The typed side of TriggeredWindows: what is in each window, and what comes out.
class PaneContents {
 public:
  virtual ~PaneContents() = default;

  /// Adds the record in hand.
  virtual void add_to(Pane& pane, std::uint64_t& ids_made) = 0;
  /// Neither is empty.
  virtual void merge(Pane& into, const Pane& later) = 0;
  /// These come only for a pane that is not empty.
  virtual void fire_pane(const TimeWindow& window, Pane& pane) = 0;
  virtual void purge(Pane& pane) = 0;
  virtual void retire_window(const TimeWindow& window) = 0;
};

/// The life of windows under any assigner and trigger, for the key in hand: merging, timers,
/// firing, lateness and removal.
class TriggeredWindows {
 public:
  /// The runtime is open. It and the contents outlive this.
  TriggeredWindows(WindowRuntime& runtime, PaneContents& contents,
                   std::unique_ptr<AnyTrigger> trigger, bool merges);
  TriggeredWindows(const TriggeredWindows&) = delete;
  TriggeredWindows& operator=(const TriggeredWindows&) = delete;
  ~TriggeredWindows();

  /// Returns whether any of the record's windows was still open.
  bool add(const AnyRecord& record, Timestamp timestamp, std::span<const TimeWindow> windows);
  void on_alarm(Timestamp time, TimeDomain domain);

  // For TriggerContext.
  [[nodiscard]] WindowRuntime& runtime() const { return runtime_; }
  void set_timer(TimeDomain domain, Timestamp time, const TimeWindow& window);
  void delete_timer(TimeDomain domain, Timestamp time, const TimeWindow& window);

 private:
  class Timers;
  /// The head counts the ids that were given to chunks or accumulators.
  using Panes = SortedState<TimeWindow, Pane, std::uint64_t>;

  /// Or end_of_time, if it is never removed.
  [[nodiscard]] Timestamp removal_time(const TimeWindow& window) const;
  [[nodiscard]] bool is_removal(TimeDomain domain, Timestamp time, const TimeWindow& window) const;
  Timers& timers(TimeDomain domain);

  Panes::Entry* open(Panes::View& view, const TimeWindow& window, const Pane& pane = {});
  /// Returns the window that this one has become part of.
  TimeWindow merge(Panes::View& view, TimeWindow window);
  /// The entry may be gone afterwards if it is the global window's.
  void obey(Panes::View& view, Panes::Entry& entry, TriggerResult result);
  void on_timer(Panes::View& view, TimeDomain domain, Timestamp time, const TimeWindow& window);

  WindowRuntime& runtime_;
  PaneContents& contents_;
  std::unique_ptr<AnyTrigger> trigger_;
  bool merges_;
  Panes panes_;
  std::unique_ptr<Timers> event_timers_;
  std::unique_ptr<Timers> processing_timers_;
  std::vector<TimeWindow> merged_;
};

}  // namespace freshet::detail
