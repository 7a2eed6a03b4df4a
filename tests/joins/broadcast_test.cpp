#include <format>
#include <map>
#include <set>
#include <utility>

#include "tests/joins/support.hpp"

namespace freshet::test {
namespace {

using Lines = std::vector<std::string>;
using Out = Collector<std::string>;

/// Sets a weight, or removes it if that is zero. It also resets the totals that reach `reset_from`.
struct Rule {
  int id = 0;
  int weight = 0;
  int reset_from = 0;
};

const MapStateDescriptor<int, int> weights("weights");

std::string list(const auto& entries) {
  std::string text;
  for (const auto& [key, value] : entries) text += std::format("{}={} ", key, value);
  return text;
}

/// Adds the weight of each event's id to its key's total, and reports that again 10 ms later.
class Totals : public KeyedBroadcastProcessFunction<int, Event, Rule, std::string> {
 public:
  void open(RuntimeContext& context) override { total_ = context.value_state<int>("total"); }

  void process_element(Event event, ReadOnlyContext& context, Out& out) override {
    const auto rules = context.get_broadcast_state(weights);
    total_.update(total_.value_or(0) + rules.get(event.id).value_or(1));
    context.timer_service().register_event_time_timer(context.timestamp() + 10ms);
    out.collect(std::format("{}: {} by {}", event.key, *total_.value(), list(rules.entries())));
  }

  void process_broadcast_element(Rule rule, Context& context, Out& out) override {
    const auto rules = context.get_broadcast_state(weights);
    if (rule.weight == 0) {
      rules.remove(rule.id);
    } else {
      rules.put(rule.id, rule.weight);
    }
    context.apply_to_keyed_state(total_, [&](int key, ValueState<int>& total) {
      if (*total.value() < rule.reset_from) return;
      out.collect(std::format("{}: reset from {}", key, *total.value()));
      total.clear();
    });
  }

  void on_timer(Timestamp, OnTimerContext& context, Out& out) override {
    out.collect(std::format("{}: still {} with {} rules", context.current_key(), total_.value_or(0),
                            context.get_broadcast_state(weights).size()));
  }

 private:
  ValueState<int> total_;
};

class Model {
 public:
  void push(const Event& event, int time) {
    totals_[event.key] += weights_.contains(event.id) ? weights_[event.id] : 1;
    timers_.emplace(time + 10, event.key);
    lines.push_back(std::format("{}: {} by {}", event.key, totals_[event.key], list(weights_)));
  }

  void push(const Rule& rule) {
    weights_[rule.id] = rule.weight;
    if (rule.weight == 0) weights_.erase(rule.id);
    std::erase_if(totals_, [&](const auto& entry) {
      if (entry.second < rule.reset_from) return false;
      lines.push_back(std::format("{}: reset from {}", entry.first, entry.second));
      return true;
    });
  }

  void watermark(int time) {
    for (; !timers_.empty() && timers_.begin()->first <= time; timers_.erase(timers_.begin())) {
      const int key = timers_.begin()->second;
      lines.push_back(std::format("{}: still {} with {} rules", key,
                                  totals_.contains(key) ? totals_[key] : 0, weights_.size()));
    }
  }

  Lines lines;

 private:
  std::map<int, int> weights_;
  std::map<int, int> totals_;
  std::set<std::pair<int, int>> timers_;
};

Rule random_rule(Random& random) {
  return {random.between(-4, 4) * 100, random.between(0, 3), random.between(0, 9)};
}

TEST_CASE("a keyed broadcast function agrees with a model, across a restore and on disk") {
  const int seed = GENERATE(range(0, 40));
  CAPTURE(seed);
  Random random(seed);
  const bool spill = seed % 4 != 0;
  Harness job({.parallelism = random.between(1, 3), .spill = spill});
  const auto events = job.input<Event>("events");
  const auto rules = job.input<Rule>("rules");
  const auto out = job.output(events.stream()
                                  .key_by(&Event::key)
                                  .connect(rules.stream().broadcast(weights))
                                  .process(Totals()));
  Model model;
  const int crash_at = random.between(0, 79);
  for (int step = 0, now = -50; step < 80; ++step) {
    if (step == crash_at) {
      crash_and_restore(job, random, [&] { rules.push({.id = 7, .weight = 7}); });
      out.take();
    }
    if (random.one_in(4)) {
      const Rule rule = random_rule(random);
      rules.push(rule);
      model.push(rule);
    } else if (random.one_in(4)) {
      now += random.between(1, 8);
      events.watermark(at(now));
      rules.watermark(at(now));
      model.watermark(now);
    } else {
      const Event event{.key = random.between(1, 9), .id = random_rule(random).id};
      events.push(event, at(now + 1));
      model.push(event, now + 1);
    }
    REQUIRE(sorted(out.take()) == sorted(std::exchange(model.lines, {})));
  }
  if (spill) CHECK(job.spilled_keys() > 0);
}

/// Lists the weights for each event.
class ListWeights : public BroadcastProcessFunction<int, Rule, std::string> {
 public:
  void process_element(int, ReadOnlyContext& context, Out& out) override {
    out.collect(list(context.get_broadcast_state(weights).immutable_entries()));
  }

  void process_broadcast_element(Rule rule, Context& context, Out&) override {
    context.get_broadcast_state(weights).put(rule.id, rule.weight);
  }
};

TEST_CASE("every subtask has all of a broadcast state, at any parallelism after a restore") {
  const int seed = GENERATE(range(0, 10));
  CAPTURE(seed);
  Random random(seed);
  Harness job({.parallelism = random.between(1, 3)});
  const auto events = job.input<int>("events");
  const auto rules = job.input<Rule>("rules");
  const auto out = job.output(events.stream()
                                  .broadcast()
                                  .connect(rules.stream().broadcast(weights))
                                  .process(ListWeights()));
  std::map<int, int> model;
  for (int round = 0; round < 5; ++round) {
    for (int left = random.between(0, 4); left > 0; --left) {
      const Rule rule = random_rule(random);
      rules.push(rule);
      model[rule.id] = rule.weight;
    }
    const int parallelism = random.between(1, 5);
    job.restore(job.snapshot(), parallelism);
    events.push(0);
    REQUIRE(out.take() == Lines(parallelism, list(model)));
  }
}

TEST_CASE("in event-time order, a record meets the rules of its own time") {
  Harness job({.parallelism = 2, .spill = true});
  const auto events = job.input<Event>("events");
  const auto rules = job.input<Rule>("rules");
  const OutputTag<Event> late_events("late events");
  const OutputTag<Rule> late_rules("late rules");
  const auto totals = events.stream()
                          .key_by(&Event::key)
                          .connect(rules.stream().broadcast(weights))
                          .in_event_time_order()
                          .side_output_late_data(late_events, late_rules)
                          .process(Totals());
  const auto out = job.output(totals);
  const auto late = job.output(totals.get_side_output(late_events));

  events.push({.key = 2}, at(20));
  rules.push({.weight = 3, .reset_from = 99}, at(20));
  events.push({.key = 1}, at(15));
  rules.push({.weight = 2, .reset_from = 99}, at(10));
  job.restore(job.snapshot(), GENERATE(1, 2, 3));
  events.watermark(at(22));
  rules.watermark(at(22));
  CHECK(sorted(out.take()) == Lines{"1: 2 by 0=2 ", "2: 3 by 0=3 "});
  events.push({.key = 3}, at(5));
  CHECK(late.take() == std::vector<Event>{{.key = 3}});
}

TEST_CASE("no record overtakes a broadcast stream that loads first") {
  Harness job({.parallelism = 2});
  const auto events = job.input<int>("events");
  const auto rules = job.input<Rule>("rules");
  const auto out = job.output(events.stream()
                                  .connect(rules.stream().broadcast(weights))
                                  .load_broadcast_first()
                                  .process(ListWeights()));
  events.push_all(std::vector{1, 2, 3});
  rules.push({1, 1});
  job.restore(job.snapshot(), GENERATE(1, 2, 3));
  rules.push({2, 2});
  CHECK(out.size() == 0);
  rules.caught_up();
  CHECK(out.take() == Lines(3, "1=1 2=2 "));
}

/// Gives `body` the context of one broadcast record, in a keyed job that has the keys 1 and 2.
void with_broadcast_context(const std::function<void(BroadcastContext<int>&)>& body,
                            const auto&... states) {
  Harness job;
  const auto events = job.input<int>("events");
  const auto rules = job.input<int>("rules");
  bool called = false;
  events.stream()
      .key_by(std::identity())
      .connect(rules.stream().broadcast(states...))
      .process([](int key, ReadOnlyBroadcastContext<int>& context,
                  Out&) { context.list_state<int>(key == 1 ? "odd" : "even").add(key); },
               [&](int, BroadcastContext<int>& context, Out&) {
                 called = true;
                 body(context);
               });
  events.push_all(std::vector{1, 2});
  rules.push(0);
  CHECK(called);
}

struct Route {
  std::string from;
  std::string to;
};

struct Named {
  std::string name;
  int value = 0;
};

TEST_CASE("broadcast state takes any key, and may be changed in a loop over it") {
  const MapStateDescriptor<Route, int> routes("routes");
  const MapStateDescriptor<std::string, Named> names("names");
  const auto body = [&](BroadcastContext<int>& context) {
    const auto by_route = context.get_broadcast_state(routes);
    by_route.put({"b", "a"}, 1);
    by_route.put({"a", "b"}, 2);
    CHECK(by_route.entries().begin()->second == 2);
    CHECK(by_route.get({"b", "a"}) == 1);
    CHECK_FALSE(by_route.contains({"a", "a"}));

    const auto by_name = context.get_broadcast_state(names);
    Named named{std::string(40, 'n'), 5};
    by_name.put(named.name, std::move(named));
    CHECK(by_name.find(std::string(40, 'n'))->value == 5);

    const auto state = context.get_broadcast_state(MapStateDescriptor<int, int>("weights"));
    state.put_all(std::map<int, int>{{1, 1}, {2, 2}, {3, 3}});
    Lines seen;
    for (const auto& [key, value] : state.entries()) {
      state.remove(key);
      state.put(-key, value);
      seen.push_back(list(state.entries()));
    }
    CHECK(seen == Lines{"-1=1 2=2 3=3 ", "-2=2 -1=1 3=3 ", "-3=3 -2=2 -1=1 "});
    state.clear();
    CHECK(state.is_empty());
    CHECK(state.entries().empty());
  };
  with_broadcast_context(body, routes, names, weights);
}

TEST_CASE("the broadcast side reaches keyed state key by key, and in no other way") {
  with_broadcast_context(
      [](auto& context) {
        std::vector<int> keys;
        context.for_each_key([&](int key) { keys.push_back(key); });
        CHECK(sorted(std::exchange(keys, {})) == std::vector{1, 2});
        context.apply_to_keyed_state(context.template list_state<int>("even"),
                                     [&](int, ListState<int>& even) { keys = even.get(); });
        CHECK(keys == std::vector{2});
      },
      weights);

  const auto fails = [](const std::function<void(BroadcastContext<int>&)>& body,
                        const std::string& message) {
    CHECK_THROWS_WITH(with_broadcast_context(body, weights), ContainsSubstring(message));
  };
  fails([](BroadcastContext<int>& context) { context.list_state<int>("odd").add(1); },
        "a broadcast record has none");
  fails([](auto& context) { context.timer_service().register_event_time_timer(at(1)); },
        "a broadcast record has none");
  fails([](auto& context) { context.for_each_key([&](int) { context.for_each_key([](int) {}); }); },
        "cannot be called from inside");
  fails(
      [](auto& context) { context.get_broadcast_state(MapStateDescriptor<int, int>("x")).clear(); },
      "there is no broadcast state 'x'");
  fails(
      [](auto& context) {
        context.get_broadcast_state(MapStateDescriptor<int, bool>("weights")).clear();
      },
      "'weights' is already declared with another type");
  CHECK_THROWS_WITH(with_broadcast_context({}, weights, weights),
                    ContainsSubstring("the state 'weights' twice"));
}

}  // namespace
}  // namespace freshet::test
