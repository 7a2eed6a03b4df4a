#pragma once

#include <concepts>
#include <span>
#include <utility>

#include "freshet/api/windows/state/window_state.hpp"
#include "freshet/api/windows/window.hpp"
#include "freshet/engine/metrics/metric_group.hpp"

namespace freshet {

namespace detail {
class TriggeredWindows;
}

/// What to do with a window. To purge it drops its contents, and keeps its state and timers.
enum class TriggerResult { proceed, fire, purge, fire_and_purge };

constexpr bool is_fire(TriggerResult result) {
  return result == TriggerResult::fire || result == TriggerResult::fire_and_purge;
}
constexpr bool is_purge(TriggerResult result) {
  return result == TriggerResult::purge || result == TriggerResult::fire_and_purge;
}

/// The clocks, and the state and timers of the window in hand. It lasts for one call.
class TriggerContext : public WindowState {
 public:
  TriggerContext(detail::TriggeredWindows& windows, const TimeWindow& window);

  [[nodiscard]] Timestamp current_watermark() const;
  [[nodiscard]] Timestamp current_processing_time() const;
  [[nodiscard]] MetricGroup metrics() const;

  /// A window has at most one timer for each time and domain.
  void register_event_time_timer(Timestamp time);
  void delete_event_time_timer(Timestamp time);
  void register_processing_time_timer(Timestamp time);
  void delete_processing_time_timer(Timestamp time);

 private:
  detail::TriggeredWindows* windows_;
};

/// The context of a window that has just been made of others, and has no state or timers yet.
class OnMergeContext : public TriggerContext {
 public:
  OnMergeContext(detail::TriggeredWindows& windows, const TimeWindow& window,
                 std::span<const TimeWindow> merged)
      : TriggerContext(windows, window), merged_(merged) {}

  /// Adds to a reducing or list state of this window what the merged ones hold under its name.
  template <class State>
  void merge_partitioned_state(const State& state) const {
    for (const TimeWindow& window : merged_) {
      State old = state;
      old.address_.window = window;
      old.visit([&](std::string_view, const auto& value) { state.add(value); });
    }
  }

 private:
  std::span<const TimeWindow> merged_;
};

/// All of a Trigger but on_element().
template <class W = TimeWindow>
class TriggerBase {
 public:
  using Window = W;

  virtual ~TriggerBase() = default;

  /// These come for the window's timers, and once more when the window is about to be removed.
  virtual TriggerResult on_event_time(Timestamp /*time*/, const W& /*window*/,
                                      TriggerContext& /*context*/) {
    return TriggerResult::proceed;
  }
  virtual TriggerResult on_processing_time(Timestamp /*time*/, const W& /*window*/,
                                           TriggerContext& /*context*/) {
    return TriggerResult::proceed;
  }

  /// Sessions need a trigger that can merge.
  [[nodiscard]] virtual bool can_merge() const { return false; }
  /// Comes before clear() of the windows that were merged.
  virtual void on_merge(const W& /*window*/, OnMergeContext& /*context*/) {}

  /// The place to delete the window's timers. Its state is removed in any case.
  virtual void clear(const W& /*window*/, TriggerContext& /*context*/) {}
};

/// Decides when a window fires. Each subtask has a copy, which serves all its keys and windows, so
/// whatever it remembers belongs in the context's state.
template <class T, class W = TimeWindow>
class Trigger : public TriggerBase<W> {
 public:
  /// Comes after the record was added to the window.
  virtual TriggerResult on_element(const T& value, Timestamp timestamp, const W& window,
                                   TriggerContext& context) = 0;
};

namespace detail {

/// A record of any type, for code that does not look at it or knows what it is.
struct AnyRecord {
  template <class T>
  AnyRecord(const T& value) : address(&value) {}  // NOLINT(*-explicit-constructor)

  const void* address;
};

/// A trigger for records and windows of any type.
using AnyTrigger = Trigger<AnyRecord>;

/// Passes all calls but on_element() to a trigger of another type.
template <class Inner, class Base>
class ForwardingTrigger : public Base {
 public:
  explicit ForwardingTrigger(Inner inner) : inner_(std::move(inner)) {}

  TriggerResult on_event_time(Timestamp time, const Base::Window& window,
                              TriggerContext& context) override {
    return inner_.on_event_time(time, inner_window(window), context);
  }
  TriggerResult on_processing_time(Timestamp time, const Base::Window& window,
                                   TriggerContext& context) override {
    return inner_.on_processing_time(time, inner_window(window), context);
  }
  [[nodiscard]] bool can_merge() const override { return inner_.can_merge(); }
  void on_merge(const Base::Window& window, OnMergeContext& context) override {
    inner_.on_merge(inner_window(window), context);
  }
  void clear(const Base::Window& window, TriggerContext& context) override {
    inner_.clear(inner_window(window), context);
  }

 protected:
  static Inner::Window inner_window([[maybe_unused]] const Base::Window& window) {
    if constexpr (std::same_as<typename Inner::Window, GlobalWindow>) {
      return {};
    } else {
      return window;
    }
  }

  Inner inner_;
};

template <class T, class Inner>
class ErasedTrigger final : public ForwardingTrigger<Inner, AnyTrigger> {
 public:
  using ForwardingTrigger<Inner, AnyTrigger>::ForwardingTrigger;

  TriggerResult on_element(const AnyRecord& record, Timestamp timestamp, const TimeWindow& window,
                           TriggerContext& context) override {
    return this->inner_.on_element(*static_cast<const T*>(record.address), timestamp,
                                   this->inner_window(window), context);
  }
};

/// A trigger that is a function of each record, and has no timers.
template <class T, class W, class F>
class LambdaTrigger final : public Trigger<T, W> {
 public:
  explicit LambdaTrigger(F function) : function_(std::move(function)) {}

  TriggerResult on_element(const T& value, Timestamp timestamp, const W& window,
                           TriggerContext& context) override {
    return function_(value, timestamp, window, context);
  }

 private:
  F function_;
};

template <class F, class T, class W>
concept TriggerOf =
    std::derived_from<F, TriggerBase<typename F::Window>> && Serves<typename F::Window, W> &&
    requires(F f, const T& value, const F::Window& window, TriggerContext& context) {
      { f.on_element(value, Timestamp(), window, context) } -> std::same_as<TriggerResult>;
    };

}  // namespace detail
}  // namespace freshet
