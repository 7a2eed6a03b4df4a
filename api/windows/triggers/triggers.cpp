#include "freshet/api/windows/triggers/triggers.hpp"

#include <algorithm>
#include <functional>

#include "freshet/api/windows/limits.hpp"

namespace freshet {
namespace {

auto count_of(const TriggerContext& context) {
  return context.reducing_state<std::int64_t>("freshet.count", std::plus());
}

auto next_firing_of(const TriggerContext& context) {
  return context.reducing_state<Timestamp>("freshet.next", std::ranges::min);
}

}  // namespace

CountTrigger::CountTrigger(std::int64_t count)
    : count_(detail::checked_count(count, "a CountTrigger's count")) {}

TriggerResult CountTrigger::on_element(const detail::AnyRecord& /*record*/, Timestamp /*timestamp*/,
                                       const TimeWindow& /*window*/, TriggerContext& context) {
  const auto count = count_of(context);
  if (count.get().value_or(0) + 1 < count_) {
    count.add(1);
    return TriggerResult::proceed;
  }
  count.clear();
  return TriggerResult::fire;
}

void CountTrigger::on_merge(const TimeWindow& /*window*/, OnMergeContext& context) {
  context.merge_partitioned_state(count_of(context));
}

namespace detail {

TriggerResult GlobalWindowTrigger::on_element(const AnyRecord& /*record*/, Timestamp /*timestamp*/,
                                              const TimeWindow& /*window*/,
                                              TriggerContext& context) {
  if (fires_at_end_) context.register_event_time_timer(end_of_time);
  return TriggerResult::proceed;
}

TriggerResult GlobalWindowTrigger::on_event_time(Timestamp /*time*/, const TimeWindow& /*window*/,
                                                 TriggerContext& /*context*/) {
  return TriggerResult::fire;
}

TimeTrigger::TimeTrigger(TimeDomain domain, Duration interval)
    : domain_(domain), interval_(checked_span(interval, "a trigger's interval")) {}

TriggerResult TimeTrigger::on_element(const AnyRecord& /*record*/, Timestamp timestamp,
                                      const TimeWindow& window, TriggerContext& context) {
  const bool in_event_time = domain_ == TimeDomain::event_time;
  if (in_event_time && window.max_timestamp() <= context.current_watermark()) {
    return TriggerResult::fire;
  }
  set_timer(window.max_timestamp(), context);
  if (is_continuous() && next_firing_of(context).is_empty()) {
    const Timestamp now =
        in_event_time ? checked_timestamp(timestamp) : context.current_processing_time();
    plan_after(now - (now.time_since_epoch() % interval_), window, context);
  }
  return TriggerResult::proceed;
}

TriggerResult TimeTrigger::on_event_time(Timestamp time, const TimeWindow& window,
                                         TriggerContext& context) {
  return on_time(TimeDomain::event_time, time, window, context);
}

TriggerResult TimeTrigger::on_processing_time(Timestamp time, const TimeWindow& window,
                                              TriggerContext& context) {
  return on_time(TimeDomain::processing_time, time, window, context);
}

TriggerResult TimeTrigger::on_time(TimeDomain domain, Timestamp time, const TimeWindow& window,
                                   TriggerContext& context) const {
  if (domain != domain_) return TriggerResult::proceed;
  if (time == window.max_timestamp()) return TriggerResult::fire;
  // Once the input has ended, the clock's intervals and those of an endless window are skipped.
  if (context.current_watermark() == end_of_time &&
      (domain == TimeDomain::processing_time || window.end == end_of_time)) {
    return TriggerResult::proceed;
  }
  if (!is_continuous() || next_firing_of(context).get() != time) return TriggerResult::proceed;
  next_firing_of(context).clear();
  plan_after(time, window, context);
  return TriggerResult::fire;
}

void TimeTrigger::on_merge(const TimeWindow& /*window*/, OnMergeContext& context) {
  // The timer for the window's end is set by the record that caused the merge.
  if (!is_continuous()) return;
  const auto next_firing = next_firing_of(context);
  context.merge_partitioned_state(next_firing);
  if (const auto time = next_firing.get()) set_timer(*time, context);
}

void TimeTrigger::clear(const TimeWindow& window, TriggerContext& context) {
  delete_timer(window.max_timestamp(), context);
  if (!is_continuous()) return;
  if (const auto time = next_firing_of(context).get()) delete_timer(*time, context);
}

void TimeTrigger::plan_after(Timestamp time, const TimeWindow& window,
                             TriggerContext& context) const {
  const Timestamp next = std::min(time, earlier_by(window.max_timestamp(), interval_)) + interval_;
  next_firing_of(context).add(next);
  set_timer(next, context);
}

void TimeTrigger::set_timer(Timestamp time, TriggerContext& context) const {
  if (domain_ == TimeDomain::event_time) {
    context.register_event_time_timer(time);
  } else {
    context.register_processing_time_timer(time);
  }
}

void TimeTrigger::delete_timer(Timestamp time, TriggerContext& context) const {
  if (domain_ == TimeDomain::event_time) {
    context.delete_event_time_timer(time);
  } else {
    context.delete_processing_time_timer(time);
  }
}

}  // namespace detail
}  // namespace freshet
