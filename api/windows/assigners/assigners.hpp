#pragma once

#include <concepts>
#include <functional>
#include <type_traits>
#include <utility>
#include <vector>

#include "freshet/api/windows/assigners/grid.hpp"
#include "freshet/api/windows/limits.hpp"
#include "freshet/api/windows/triggers/triggers.hpp"

// Assigners say which windows a record belongs to. Their factories throw Error for a size, slide
// or gap that is not positive, and for an offset that is not less than the slide.
namespace freshet {

/// Derive an assigner of your own from this, and give it
///
///     void assign_windows(const T& value, Timestamp time, std::vector<TimeWindow>& windows) const;
///
/// which appends to the empty vector. `time` is the record's timestamp or, in processing time, the
/// clock. It may hide default_trigger() with a function that returns any trigger.
template <TimeDomain Domain = TimeDomain::event_time>
struct WindowAssigner {
  using Window = TimeWindow;
  static constexpr TimeDomain time_domain = Domain;
  static constexpr bool merges_windows = false;

  [[nodiscard]] auto default_trigger() const {
    if constexpr (Domain == TimeDomain::event_time) {
      return EventTimeTrigger::create();
    } else {
      return ProcessingTimeTrigger::create();
    }
  }
};

/// An assigner whose windows become one when they overlap or touch.
template <TimeDomain Domain = TimeDomain::event_time>
struct MergingWindowAssigner : WindowAssigner<Domain> {
  static constexpr bool merges_windows = true;
};

namespace detail {

template <TimeDomain Domain>
class GridAssigner : public WindowAssigner<Domain> {
 public:
  explicit GridAssigner(Grid grid) : grid_(grid) {}

  void assign_windows(const auto& /*value*/, Timestamp time,
                      std::vector<TimeWindow>& windows) const {
    // The latest first, which is the order in which Flink fires them for one record.
    for (Timestamp start = grid_.last_start(time); start > time - grid_.size;
         start -= grid_.slide) {
      windows.push_back(grid_.window_from(start));
    }
  }

  [[nodiscard]] const Grid& grid() const { return grid_; }

 private:
  Grid grid_;
};

}  // namespace detail

/// Windows that follow one another, counted from 1970 plus `offset`.
template <TimeDomain Domain>
struct TumblingWindows final : detail::GridAssigner<Domain> {
  using detail::GridAssigner<Domain>::GridAssigner;

  static TumblingWindows of(Duration size, Duration offset = {}) {
    return TumblingWindows(detail::Grid::tumbling(size, offset));
  }
};

/// A window of `size` starts every `slide`, counted from 1970 plus `offset`.
template <TimeDomain Domain>
struct SlidingWindows final : detail::GridAssigner<Domain> {
  using detail::GridAssigner<Domain>::GridAssigner;

  static SlidingWindows of(Duration size, Duration slide, Duration offset = {}) {
    return SlidingWindows(detail::Grid::sliding(size, slide, offset));
  }
};

/// A window lasts until its key has been quiet for longer than the gap.
template <TimeDomain Domain, class Gap = Duration>
class SessionWindows final : public MergingWindowAssigner<Domain> {
 public:
  explicit SessionWindows(Gap gap) : gap_(std::move(gap)) {}

  static SessionWindows with_gap(Duration gap) { return SessionWindows(checked(gap)); }

  /// `gap` is a member pointer or `Duration(const T&)`.
  template <class F>
  static SessionWindows<Domain, F> with_dynamic_gap(F gap) {
    return SessionWindows<Domain, F>(std::move(gap));
  }

  template <class T>
  [[nodiscard]] TimeWindow session_of(const T& value, Timestamp time) const {
    if constexpr (std::same_as<Gap, Duration>) {
      return {time, time + gap_};
    } else {
      static_assert(std::is_invocable_r_v<Duration, const Gap&, const T&>,
                    "with_dynamic_gap() takes a member pointer or a function Duration(const T&).");
      return {time, time + checked(std::invoke(gap_, value))};
    }
  }

  void assign_windows(const auto& value, Timestamp time, std::vector<TimeWindow>& windows) const {
    windows.push_back(session_of(value, time));
  }

 private:
  static Duration checked(Duration gap) { return detail::checked_span(gap, "a session's gap"); }

  Gap gap_;
};

using TumblingEventTimeWindows = TumblingWindows<TimeDomain::event_time>;
using TumblingProcessingTimeWindows = TumblingWindows<TimeDomain::processing_time>;
using SlidingEventTimeWindows = SlidingWindows<TimeDomain::event_time>;
using SlidingProcessingTimeWindows = SlidingWindows<TimeDomain::processing_time>;
using EventTimeSessionWindows = SessionWindows<TimeDomain::event_time>;
using ProcessingTimeSessionWindows = SessionWindows<TimeDomain::processing_time>;

/// One window for each key, which never ends.
class GlobalWindows final : public WindowAssigner<TimeDomain::processing_time> {
 public:
  using Window = GlobalWindow;

  /// It fires only if it is given a trigger.
  static GlobalWindows create() { return GlobalWindows(false); }
  /// It fires once, when the input ends.
  static GlobalWindows create_with_end_of_stream_trigger() { return GlobalWindows(true); }

  void assign_windows(const auto& /*value*/, Timestamp /*time*/,
                      std::vector<TimeWindow>& windows) const {
    windows.push_back(detail::all_time);
  }

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): assigners are static types.
  [[nodiscard]] auto default_trigger() const { return detail::GlobalWindowTrigger(fires_at_end_); }

 private:
  explicit GlobalWindows(bool fires_at_end) : fires_at_end_(fires_at_end) {}

  bool fires_at_end_;
};

}  // namespace freshet
