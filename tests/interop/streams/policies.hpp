#pragma once

#include <cstdint>
#include <cstdlib>
#include <functional>
#include <string>

#include "functions.hpp"

// A job's assigner, trigger and evictor. The twin of ../flink/Policies.java.
namespace freshet::interop {

inline bool merges(const Job& job) { return job.text("window").ends_with("session"); }

inline double distance(const Event& first, const Event& second) {
  return static_cast<double>(std::abs(first.value - second.value));
}

/// Fires early whenever the values add up to 60, and gives every kind of result.
class Budget final : public Trigger<Event> {
  static auto spent(const TriggerContext& context) {
    return context.reducing_state<std::int64_t>("spent", std::plus());
  }

 public:
  TriggerResult on_element(const Event& event, Timestamp /*time*/, const TimeWindow& window,
                           TriggerContext& context) override {
    context.register_event_time_timer(window.max_timestamp());
    const auto state = spent(context);
    state.add(std::abs(event.value));
    if (state.get() >= 60) {
      state.clear();
      return TriggerResult::fire;
    }
    return event.value % 13 == 0 ? TriggerResult::purge : TriggerResult::proceed;
  }

  TriggerResult on_event_time(Timestamp time, const TimeWindow& window,
                              TriggerContext& /*context*/) override {
    return time == window.max_timestamp() ? TriggerResult::fire_and_purge : TriggerResult::proceed;
  }

  [[nodiscard]] bool can_merge() const override { return true; }

  void on_merge(const TimeWindow& window, OnMergeContext& context) override {
    context.merge_partitioned_state(spent(context));
    context.register_event_time_timer(window.max_timestamp());
  }

  void clear(const TimeWindow& window, TriggerContext& context) override {
    context.delete_event_time_timer(window.max_timestamp());
    spent(context).clear();
  }
};

/// Evicts values that divide by three before the function, and even timestamps after it.
struct Sieve final : Evictor<Event> {
  void evict_before(EvictableRecords<Event>& records, const TimeWindow& /*window*/,
                    EvictorContext& /*context*/) override {
    records.remove_if([](const auto& record) { return record.value.value % 3 == 0; });
  }
  void evict_after(EvictableRecords<Event>& records, const TimeWindow& /*window*/,
                   EvictorContext& /*context*/) override {
    records.remove_if([](const auto& record) { return millis(record.timestamp) % 2 == 0; });
  }
};

/// Calls `use` with the job's tumbling, sliding or fixed-gap session assigner.
Outputs with_time_assigner(const Job& job, const auto& use) {
  const std::string window = job.text("window");
  const Duration size = job.duration("size");
  const Duration offset = job.duration("offset");
  if (window == "tumbling") return use(TumblingEventTimeWindows::of(size, offset));
  if (window == "session") return use(EventTimeSessionWindows::with_gap(job.duration("gap")));
  if (window != "sliding") job.throw_unknown("window");
  return use(SlidingEventTimeWindows::of(size, job.duration("slide"), offset));
}

template <class Windows>
Windows with_trigger(const Job& job, const Windows& windows) {
  const auto use = [&](const auto& trigger) {
    return job.has("purging") ? windows.trigger(PurgingTrigger::of(trigger))
                              : windows.trigger(trigger);
  };
  const std::string name = job.text("trigger");
  if (name.empty()) return windows;
  if (name == "event_time") return use(EventTimeTrigger::create());
  if (name == "count") return use(CountTrigger::of(3));
  if (name == "continuous") return use(ContinuousEventTimeTrigger::of(Duration(7)));
  if (name == "delta") return windows.trigger(DeltaTrigger::of(30, &distance));
  if (name == "custom") return windows.trigger(Budget());
  job.throw_unknown("trigger");
}

template <class Windows>
Windows with_evictor(const Job& job, const Windows& windows) {
  const std::string name = job.text("evictor");
  const bool after = job.has("evict_after");
  if (name.empty()) return windows;
  if (name == "count") return windows.evictor(CountEvictor::of(2, after));
  if (name == "time") return windows.evictor(TimeEvictor::of(Duration(9), after));
  if (name == "delta") return windows.evictor(DeltaEvictor::of(30, &distance, after));
  if (name == "custom") return windows.evictor(Sieve());
  job.throw_unknown("evictor");
}

/// Applies all of the job's settings to windows of events.
auto configured(const Job& job, const auto& windows) {
  return with_evictor(job, with_trigger(job, windows))
      .allowed_lateness(job.duration("lateness"))
      .side_output_late_data(OutputTag<Event>("late"));
}

}  // namespace freshet::interop
