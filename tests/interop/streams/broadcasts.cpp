// The twin of ../flink/Broadcasts.java. The second input is broadcast, and edits a map.

#include <cstdint>
#include <format>
#include <string>
#include <vector>

#include "functions.hpp"

namespace freshet::interop {
namespace {

MapStateDescriptor<std::int64_t, std::int64_t> rules() {
  return MapStateDescriptor<std::int64_t, std::int64_t>("rules");
}

void edit(const auto& context, const Event& event) {
  if (event.value % 3 == 0) {
    context.get_broadcast_state(rules()).remove(event.key);
  } else {
    context.get_broadcast_state(rules()).put(event.key, event.value);
  }
}

std::string describe(const auto& context) {
  std::vector<std::int64_t> keys;
  std::vector<std::int64_t> values;
  for (const auto& [key, value] : context.get_broadcast_state(rules()).immutable_entries()) {
    keys.push_back(key);
    values.push_back(value);
  }
  return std::format(" rules={}{} watermark={}", keys, values, millis(context.current_watermark()));
}

struct Plain final : BroadcastProcessFunction<Event, Event, std::string> {
  void process_element(Event event, ReadOnlyContext& context, Out& out) override {
    out.collect(text(event) + describe(context));
  }

  void process_broadcast_element(Event event, Context& context, Out& out) override {
    edit(context, event);
    out.collect(std::format("edit time={}", millis(context.timestamp())));
  }
};

/// Counts each key's events. Some edits report and clear the counts of all keys.
class Keyed final : public KeyedBroadcastProcessFunction<std::int64_t, Event, Event, std::string> {
 public:
  void open(RuntimeContext& context) override {
    count_ = context.value_state<std::int64_t>("count");
  }

  void process_element(Event event, ReadOnlyContext& context, Out& out) override {
    increment(count_);
    context.timer_service().register_event_time_timer(context.timestamp() + Duration(10));
    out.collect(text(event) + describe(context));
  }

  void process_broadcast_element(Event event, Context& context, Out& out) override {
    edit(context, event);
    if (event.value % 4 != 0) return;
    context.apply_to_keyed_state(count_, [&](std::int64_t key, ValueState<std::int64_t>& state) {
      out.collect(std::format("key={} count={}", key, state.value_or(0)));
      state.clear();
    });
  }

  void on_timer(Timestamp /*time*/, OnTimerContext& context, Out& out) override {
    out.collect(std::format("timer key={}{}", context.current_key(), describe(context)));
  }

 private:
  ValueState<std::int64_t> count_;
};

}  // namespace

Outputs broadcast(const Job& /*job*/, const Inputs& inputs) {
  return outputs_of(inputs[0].connect(inputs[1].broadcast(rules())).process(Plain()));
}

Outputs keyed_broadcast(const Job& /*job*/, const Inputs& inputs) {
  const auto events = inputs[0].key_by(&Event::key);
  return outputs_of(events.connect(inputs[1].broadcast(rules())).process(Keyed()));
}

}  // namespace freshet::interop
