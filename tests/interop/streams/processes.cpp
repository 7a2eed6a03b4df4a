// The twin of ../flink/Processes.java.

#include <cstdint>
#include <format>
#include <string>
#include <string_view>

#include "functions.hpp"

namespace freshet::interop {
namespace {

/// Adds each event to reducing and aggregating state, which timers read and clear.
class Fold final : public KeyedProcessFunction<std::int64_t, Event, std::string> {
 public:
  void open(RuntimeContext& context) override {
    reduced_ = context.reducing_state<Event>("reduced", &chain);
    moments_ = context.aggregating_state("moments", Moments());
  }

  void process_element(Event event, Context& context, Out& out) override {
    reduced_.add(event);
    moments_.add(event);
    out.collect(contents());
    if (event.value % 3 == 0)
      context.timer_service().register_event_time_timer(context.timestamp());
  }

  void on_timer(Timestamp /*time*/, Context& context, Out& out) override {
    out.collect(std::format("timer key={} {}", context.current_key(), contents()));
    reduced_.clear();
    moments_.clear();
  }

 private:
  [[nodiscard]] std::string contents() const {
    const auto reduced = reduced_.get();
    return (reduced ? text(*reduced) : "null") + " " + moments_.get().value_or("null");
  }

  ReducingState<Event> reduced_;
  AggregatingState<Event, std::string> moments_;
};

/// The first input sets timers, and the second deletes the one set last. Some timers set others,
/// ahead of them or behind. A key's calls are numbered, which shows their order.
class Deadlines final : public KeyedCoProcessFunction<std::int64_t, Event, Event, std::string> {
 public:
  void open(RuntimeContext& context) override {
    calls_ = context.value_state<std::int64_t>("calls");
    deadline_ = context.value_state<Timestamp>("deadline");
  }

  void process_element1(Event /*event*/, Context& context, Out& out) override {
    out.collect(describe("first", context));
    const Timestamp deadline = context.timestamp() + Duration(10);
    deadline_.update(deadline);
    context.timer_service().register_event_time_timer(deadline);
  }

  void process_element2(Event event, Context& context, Out& out) override {
    out.collect(describe("second", context));
    if (context.timestamp() <= context.timer_service().current_watermark()) {
      context.output(OutputTag<Event>("late"), event);
    } else if (const auto deadline = deadline_.value()) {
      context.timer_service().delete_event_time_timer(*deadline);
      deadline_.clear();
    }
  }

  void on_timer(Timestamp time, Context& context, Out& out) override {
    out.collect(describe("timer", context));
    if (millis(time) % 4 != 0) return;
    context.timer_service().register_event_time_timer(time +
                                                      Duration(millis(time) % 8 == 0 ? 5 : -3));
  }

 private:
  [[nodiscard]] std::string describe(std::string_view call, const Context& context) const {
    return std::format("{} key={} call={} time={} watermark={}", call, context.current_key(),
                       increment(calls_), millis(context.timestamp()),
                       millis(context.timer_service().current_watermark()));
  }

  ValueState<std::int64_t> calls_;
  ValueState<Timestamp> deadline_;
};

}  // namespace

Outputs rolling(const Job& job, const Inputs& inputs) {
  const auto events = inputs[0].key_by(&Event::key);
  return outputs_of(job.text("function") == "chain" ? events.reduce(&chain)
                                                    : reduce_by_field(job, events));
}

Outputs folding_state(const Job& /*job*/, const Inputs& inputs) {
  return outputs_of(inputs[0].key_by(&Event::key).process(Fold()));
}

Outputs co_process(const Job& /*job*/, const Inputs& inputs) {
  const auto connected = inputs[0].connect(inputs[1]).key_by(&Event::key, &Event::key);
  return outputs_of(connected.process(Deadlines()), {"late"});
}

}  // namespace freshet::interop
