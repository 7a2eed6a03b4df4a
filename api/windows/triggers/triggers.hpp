#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "freshet/api/windows/triggers/trigger.hpp"

// The stock triggers. Their factories throw Error for a count or interval that is not positive.
namespace freshet {

namespace detail {

/// Fires at a window's end and, if it has an interval, at each multiple of that before the end.
class TimeTrigger : public AnyTrigger {
 public:
  explicit TimeTrigger(TimeDomain domain) : domain_(domain) {}
  TimeTrigger(TimeDomain domain, Duration interval);

  TriggerResult on_element(const AnyRecord& record, Timestamp timestamp, const TimeWindow& window,
                           TriggerContext& context) final;
  TriggerResult on_event_time(Timestamp time, const TimeWindow& window,
                              TriggerContext& context) final;
  TriggerResult on_processing_time(Timestamp time, const TimeWindow& window,
                                   TriggerContext& context) final;
  [[nodiscard]] bool can_merge() const final { return true; }
  void on_merge(const TimeWindow& window, OnMergeContext& context) final;
  void clear(const TimeWindow& window, TriggerContext& context) final;

 private:
  [[nodiscard]] bool is_continuous() const { return interval_ > Duration::zero(); }
  TriggerResult on_time(TimeDomain domain, Timestamp time, const TimeWindow& window,
                        TriggerContext& context) const;
  void plan_after(Timestamp time, const TimeWindow& window, TriggerContext& context) const;
  void set_timer(Timestamp time, TriggerContext& context) const;
  void delete_timer(Timestamp time, TriggerContext& context) const;

  TimeDomain domain_;
  Duration interval_{};
};

/// Fires when the input ends, or never.
class GlobalWindowTrigger final : public AnyTrigger {
 public:
  explicit GlobalWindowTrigger(bool fires_at_end) : fires_at_end_(fires_at_end) {}

  TriggerResult on_element(const AnyRecord& record, Timestamp timestamp, const TimeWindow& window,
                           TriggerContext& context) override;
  TriggerResult on_event_time(Timestamp time, const TimeWindow& window,
                              TriggerContext& context) override;

 private:
  bool fires_at_end_;
};

template <class Delta>
class DeltaTriggerOf final : public TriggerBase<> {
 public:
  DeltaTriggerOf(double threshold, Delta delta) : threshold_(threshold), delta_(std::move(delta)) {}

  template <class T>
  TriggerResult on_element(const T& value, Timestamp /*timestamp*/, const TimeWindow& /*window*/,
                           TriggerContext& context) {
    static_assert(std::is_invocable_r_v<double, Delta&, const T&, const T&>,
                  "DeltaTrigger::of() takes a function double(const T& old, const T& value).");
    const auto last_fired = context.value_state<T>("freshet.last");
    const std::optional<T> old = last_fired.value();
    const bool fires = old && static_cast<double>(delta_(*old, value)) > threshold_;
    if (fires || !old) last_fired.update(value);
    return fires ? TriggerResult::fire : TriggerResult::proceed;
  }

 private:
  double threshold_;
  Delta delta_;
};

template <class Inner, class W = Inner::Window>
class Purging final : public ForwardingTrigger<Inner, TriggerBase<W>> {
 public:
  using ForwardingTrigger<Inner, TriggerBase<W>>::ForwardingTrigger;

  TriggerResult on_element(const auto& value, Timestamp timestamp, const W& window,
                           TriggerContext& context) {
    return purging(this->inner_.on_element(value, timestamp, window, context));
  }
  TriggerResult on_event_time(Timestamp time, const W& window, TriggerContext& context) override {
    return purging(this->inner_.on_event_time(time, window, context));
  }
  TriggerResult on_processing_time(Timestamp time, const W& window,
                                   TriggerContext& context) override {
    return purging(this->inner_.on_processing_time(time, window, context));
  }

 private:
  static TriggerResult purging(TriggerResult result) {
    return is_fire(result) ? TriggerResult::fire_and_purge : result;
  }
};

}  // namespace detail

/// Fires when the watermark reaches the window's end, and again for each record after that.
struct EventTimeTrigger : detail::TimeTrigger {
  EventTimeTrigger() : TimeTrigger(TimeDomain::event_time) {}
  static EventTimeTrigger create() { return {}; }
};

/// Fires when the clock reaches the window's end.
struct ProcessingTimeTrigger : detail::TimeTrigger {
  ProcessingTimeTrigger() : TimeTrigger(TimeDomain::processing_time) {}
  static ProcessingTimeTrigger create() { return {}; }
};

/// As EventTimeTrigger, and also at each multiple of `interval` after the first record.
struct ContinuousEventTimeTrigger : detail::TimeTrigger {
  explicit ContinuousEventTimeTrigger(Duration interval)
      : TimeTrigger(TimeDomain::event_time, interval) {}
  static auto of(Duration interval) { return ContinuousEventTimeTrigger(interval); }
};

/// As ProcessingTimeTrigger, and also at each multiple of `interval` after the first record.
struct ContinuousProcessingTimeTrigger : detail::TimeTrigger {
  explicit ContinuousProcessingTimeTrigger(Duration interval)
      : TimeTrigger(TimeDomain::processing_time, interval) {}
  static auto of(Duration interval) { return ContinuousProcessingTimeTrigger(interval); }
};

/// Fires after every `count` records, and not at the window's end.
class CountTrigger : public detail::AnyTrigger {
 public:
  explicit CountTrigger(std::int64_t count);
  static CountTrigger of(std::int64_t count) { return CountTrigger(count); }

  TriggerResult on_element(const detail::AnyRecord& record, Timestamp timestamp,
                           const TimeWindow& window, TriggerContext& context) final;
  [[nodiscard]] bool can_merge() const final { return true; }
  void on_merge(const TimeWindow& window, OnMergeContext& context) final;

 private:
  std::int64_t count_;
};

struct DeltaTrigger {
  /// Fires when `delta(old, value)` exceeds `threshold`, where `old` is the record that last fired
  /// the window, or else its first.
  template <class Delta>
  static detail::DeltaTriggerOf<Delta> of(double threshold, Delta delta) {
    return {threshold, std::move(delta)};
  }
};

struct PurgingTrigger {
  /// Empties the window whenever `trigger` fires it.
  template <class Inner>
  static auto of(Inner trigger) {
    static_assert(requires { typename Inner::Window; }, "PurgingTrigger::of() takes a Trigger.");
    return detail::Purging<Inner>(std::move(trigger));
  }
};

}  // namespace freshet
