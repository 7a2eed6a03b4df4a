// The basic operators against sequential models, with a crash at a random point.

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <random>
#include <set>
#include <utility>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include "freshet/api/testing/harness.hpp"

namespace freshet::testing {
namespace {

constexpr int seeds = 60;

struct Event {
  int key = 0;
  std::int64_t value = 0;
  friend auto operator<=>(const Event&, const Event&) = default;
};
using Events = std::vector<Timed<Event>>;
using Stream = DataStream<Event>;
using Context = KeyedContext<int>;

/// Depends on the order of the values.
std::int64_t fold(std::int64_t so_far, std::int64_t value) {
  return (so_far * 31 + value) % 100'003;
}

std::int64_t millis(Timestamp time) { return time.time_since_epoch().count(); }

/// What an operator should do. It is never restored, as a job without failures is not.
struct Model {
  virtual ~Model() = default;
  virtual void on_record(int input, Event event, Timestamp time) = 0;
  /// Follows each batch, watermark and move of the clock.
  virtual void on_time() {}

  void emit(Event event, Timestamp time) { expected.push_back({event, time}); }

  Timestamp watermark = no_timestamp;
  Timestamp clock = at(0);
  bool has_timers = false;
  Events expected;
};

/// A model of an operator that needs to know only its records.
struct Simple final : Model {
  using Rule = std::function<void(Model&, int input, Event, Timestamp)>;
  explicit Simple(Rule rule) : rule(std::move(rule)) {}
  void on_record(int input, Event event, Timestamp time) override {
    rule(*this, input, event, time);
  }
  Rule rule;
};

/// Drives a job of two inputs and its model with the same random steps, and compares after each.
class Trial {
 public:
  using Build = std::function<Stream(const Stream&, const Stream&)>;

  Trial(int seed, const Build& build)
      : random_(seed),
        spill_(seed % 4 != 0),
        job_(
            {.parallelism = between(1, 3),
             .spill = spill_,
             .rocksdb = seed == 1,
             .seed = random_(),
             .config = {{"pipeline.operator-chaining.enabled", seed % 5 == 0 ? "false" : "true"}}}),
        inputs_{job_.input<Event>("first"), job_.input<Event>("second")},
        out_(job_.output(build(inputs_[0].stream(), inputs_[1].stream()))) {}

  /// Only keyed operators keep each key's order, and only they spill.
  void run(Model& model, bool keyed) {
    constexpr int steps = 40;
    const int crash_at = between(1, steps - 1);
    for (int i = 0; i < steps; ++i) {
      CAPTURE(i, crash_at);
      if (i == crash_at) crash();
      if (between(0, 9) == 0) job_.snapshot();
      step(model);
      compare(model, keyed);
    }
    for (const int input : {0, 1}) {
      inputs_[input].end();
      advance(model, input, end_of_time);
      compare(model, keyed);
    }
    CHECK(job_.finished());
    if (keyed && spill_) CHECK(job_.spilled_keys() > 0);
  }

  std::int64_t counter(std::string_view name) { return job_.counter(name); }

 private:
  int between(int least, int most) {
    return least + static_cast<int>(random_() % (most - least + 1));
  }

  /// Out of order, partly late, and at first before 1970.
  Events some_events() {
    Events events(between(1, 12));
    for (auto& event : events)
      event = {{between(0, 7), between(0, 999)}, now_ + Duration(between(-15, 15))};
    return events;
  }

  void step(Model& model) {
    const int input = between(0, 1);
    now_ += Duration(between(0, 6));
    if (const int kind = between(0, 9); kind < 5) {
      Events events = some_events();
      // Timers that are due at once fire between batches, and the engine may cut a batch anywhere.
      if (model.has_timers) events = one_for_each_key(events);
      inputs_[input].push_all(events);
      for (const auto& [event, time] : events) model.on_record(input, event, time);
      model.on_time();
    } else if (kind < 8) {
      const Timestamp watermark = now_ - Duration(between(0, 10));
      inputs_[input].watermark(watermark);
      advance(model, input, watermark);
    } else {
      job_.advance_clock(Duration(between(0, 12)));
      model.clock = job_.clock();
      model.on_time();
    }
  }

  static Events one_for_each_key(Events events) {
    std::set<int> seen;
    std::erase_if(events, [&](const auto& event) { return !seen.insert(event.value.key).second; });
    return events;
  }

  void advance(Model& model, int input, Timestamp watermark) {
    watermarks_[input] = std::max(watermarks_[input], watermark);
    model.watermark = std::ranges::min(watermarks_);
    model.on_time();
  }

  /// What the job takes in between the snapshot and the restore must leave no trace.
  void crash() {
    const Snapshot snapshot = job_.snapshot();
    for (const auto& input : inputs_) {
      input.push_all(some_events());
      input.watermark(now_ + Duration(50));
    }
    if (between(0, 1) == 0) job_.snapshot();
    out_.take();
    job_.restore(snapshot, between(1, 3));
  }

  void compare(Model& model, bool keyed) {
    Events actual = out_.take_timed();
    Events expected = std::exchange(model.expected, {});
    for (Events* events : {&actual, &expected}) {
      if (keyed) {
        std::ranges::stable_sort(*events, {}, [](const auto& event) { return event.value.key; });
      } else {
        std::ranges::sort(*events);
      }
    }
    REQUIRE(actual == expected);
    REQUIRE(millis(out_.watermark()) == millis(model.watermark));
  }

  std::mt19937_64 random_;
  bool spill_;
  Harness job_;
  std::array<Input<Event>, 2> inputs_;
  Output<Event> out_;
  Timestamp now_ = at(-40);
  std::array<Timestamp, 2> watermarks_{no_timestamp, no_timestamp};
};

void check(const Trial::Build& build, const Simple::Rule& rule, bool keyed = false) {
  for (int seed = 0; seed < seeds; ++seed) {
    CAPTURE(seed);
    Simple model(rule);
    Trial(seed, build).run(model, keyed);
  }
}

Event doubled(Event event) { return {event.key, 2 * event.value}; }
Event negated(Event event) { return {event.key, -event.value}; }

void count_down(Event event, Collector<Event>& out) {
  for (auto n = event.value % 4; n > 0; --n) out.collect({event.key, n});
}

void expect_count_down(Model& model, Event event, Timestamp time) {
  for (std::int64_t n = 1; n <= event.value % 4; ++n) model.emit({event.key, n}, time);
}

TEST_CASE("union, filter, map and flat_map match their model") {
  check(
      [](const Stream& a, const Stream& b) {
        return a.union_with(b, a)
            .filter([](const Event& event) { return event.value % 3 != 0; })
            .map([](Event event) { return Event{event.key, event.value + 1}; })
            .flat_map(count_down);
      },
      [](Model& model, int input, Event event, Timestamp time) {
        if (event.value % 3 == 0) return;
        for (int copy = input; copy < 2; ++copy)
          expect_count_down(model, {event.key, event.value + 1}, time);
      });
}

TEST_CASE("co-map matches its model") {
  check([](const Stream& a, const Stream& b) { return a.connect(b).map(doubled, negated); },
        [](Model& model, int input, Event event, Timestamp time) {
          model.emit({event.key, event.value * (input == 0 ? 2 : -1)}, time);
        });
}

TEST_CASE("co-flat-map matches its model") {
  check(
      [](const Stream& a, const Stream& b) {
        return a.connect(b).flat_map(
            count_down, [](Event event, Collector<Event>& out) { out.collect(negated(event)); });
      },
      [](Model& model, int input, Event event, Timestamp time) {
        if (input == 0) {
          expect_count_down(model, event, time);
        } else {
          model.emit({event.key, -event.value}, time);
        }
      });
}

TEST_CASE("keyed reduce matches its model") {
  check(
      [](const Stream& a, const Stream& b) {
        return a.union_with(b).key_by(&Event::key).reduce([](Event so_far, Event event) {
          return Event{event.key, fold(so_far.value, event.value)};
        });
      },
      [folded = std::map<int, std::int64_t>()](Model& model, int, Event event,
                                               Timestamp time) mutable {
        model.emit({event.key, folded[event.key] = fold(folded[event.key], event.value)}, time);
      },
      true);
}

TEST_CASE("a rolling sum and min_by match their models") {
  check([](const Stream& a,
           const Stream& b) { return a.union_with(b).key_by(&Event::key).sum(&Event::value); },
        [sums = std::map<int, std::int64_t>()](Model& model, int, Event event,
                                               Timestamp time) mutable {
          model.emit({event.key, sums[event.key] += event.value}, time);
        },
        true);
  check([](const Stream& a,
           const Stream& b) { return a.union_with(b).key_by(&Event::key).min_by(&Event::value); },
        [least = std::map<int, Event>()](Model& model, int, Event event, Timestamp time) mutable {
          Event& kept = least.try_emplace(event.key, event).first->second;
          model.emit(kept = std::min(kept, event), time);
        },
        true);
}

TEST_CASE("windows over all records match their model") {
  struct Windows final : Model {
    void on_record(int, Event event, Timestamp time) override {
      const Timestamp last = at(millis(time) | 7);
      if (last > watermark) open[last] = fold(open[last], event.value);
    }
    void on_time() override {
      for (; !open.empty() && open.begin()->first <= watermark; open.erase(open.begin())) {
        emit({0, open.begin()->second}, open.begin()->first);
      }
    }
    std::map<Timestamp, std::int64_t> open;
  };
  for (int seed = 0; seed < seeds; ++seed) {
    CAPTURE(seed);
    Windows model;
    Trial(seed, [](const Stream& a, const Stream& b) {
      return a.union_with(b)
          .window_all(TumblingEventTimeWindows::of(Duration(8)))
          .reduce(
              [](Event so_far, Event event) { return Event{0, fold(so_far.value, event.value)}; })
          .map([](Event result) { return Event{0, result.value}; })
          .set_parallelism(1);
    }).run(model, true);
  }
}

TEST_CASE("assigning timestamps and watermarks matches its model") {
  struct Assigned final : Model {
    void on_record(int, Event event, Timestamp) override {
      emit(event, at(event.value));
      own = std::max(own, at(event.value - 6));
    }
    void on_time() override {
      if (watermark != end_of_time) watermark = own;
    }
    Timestamp own = no_timestamp;
  };
  for (int seed = 0; seed < seeds; ++seed) {
    CAPTURE(seed);
    Assigned model;
    Trial(seed, [](const Stream& a, const Stream& b) {
      return a.union_with(b).assign_timestamps_and_watermarks(
          WatermarkStrategy<Event>::for_bounded_out_of_orderness(Duration(5))
              .with_timestamp_assigner(&Event::value));
    }).run(model, false);
  }
}

const OutputTag<Event> late_tag("late");

/// Sends late records to a side output. It keeps the others' values, and adds them up as it closes.
class Hoarder final : public ProcessFunction<Event, Event> {
 public:
  void open(RuntimeContext& context) override {
    held_ = context.operator_list_state<std::int64_t>("held");
    total_ = context.metrics().counter("total");
  }

  void process_element(Event event, Context& context, Collector<Event>& out) override {
    if (context.timestamp() <= context.current_watermark()) {
      context.output(late_tag, event);
      return;
    }
    held_.add(event.value);
    out.collect(event);
  }

  void close() override {
    for (const std::int64_t value : held_) total_.inc(value);
  }

 private:
  OperatorListState<std::int64_t> held_;
  Counter total_;
};

TEST_CASE("process with a side output and operator state matches its model") {
  const int seed = GENERATE(range(0, seeds));
  CAPTURE(seed);
  std::int64_t total = 0;
  Simple model([&](Model& self, int, Event event, Timestamp time) {
    const bool late = time <= self.watermark;
    total += late ? 0 : event.value;
    self.emit({event.key, late ? -event.value : event.value}, time);
  });
  Trial trial(seed, [](const Stream& a, const Stream& b) {
    const auto kept = a.union_with(b).process(Hoarder());
    return kept.union_with(kept.get_side_output(late_tag).map(negated));
  });
  trial.run(model, false);
  CHECK(trial.counter("total") == total);
}

// A record of the first input sets a timer and one of the second deletes one: in event time if
// its value is odd, and else in processing time. All that a key sees goes into its state.

Duration delay_of(Event event) { return Duration(event.value % 7); }

void note(std::int64_t value, Context& context, Collector<Event>& out) {
  const auto folded = context.value_state<std::int64_t>("folded");
  folded.update(fold(folded.value_or(0), value));
  out.collect({context.current_key(), folded.value_or(0)});
}

void set_timer(Event event, Context& context, Collector<Event>& out) {
  TimerService timers = context.timer_service();
  if (event.value % 2 == 1) {
    timers.register_event_time_timer(context.timestamp() + delay_of(event));
  } else {
    timers.register_processing_time_timer(timers.current_processing_time() + delay_of(event));
  }
  note(event.value, context, out);
}

void delete_timer(Event event, Context& context, Collector<Event>& out) {
  TimerService timers = context.timer_service();
  if (event.value % 2 == 1) {
    timers.delete_event_time_timer(context.timestamp() + delay_of(event));
  } else {
    timers.delete_processing_time_timer(timers.current_processing_time() + delay_of(event));
  }
  note(-event.value, context, out);
}

void fire(Timestamp time, Context& context, Collector<Event>& out) {
  note(millis(time), context, out);
}

struct TimerModel final : Model {
  using Timers = std::set<std::pair<Timestamp, int>>;

  TimerModel() { has_timers = true; }

  void on_record(int input, Event event, Timestamp time) override {
    const bool odd = event.value % 2 == 1;
    Timers& timers = odd ? event_timers : clock_timers;
    const std::pair timer((odd ? time : clock) + delay_of(event), event.key);
    if (input == 0) {
      timers.insert(timer);
    } else {
      timers.erase(timer);
    }
    note(event.key, input == 0 ? event.value : -event.value, time);
  }

  void on_time() override {
    const bool moved = std::exchange(fired_up_to, watermark) != watermark;
    for (; moved && !event_timers.empty() && event_timers.begin()->first <= watermark;
         event_timers.erase(event_timers.begin())) {
      const auto [time, key] = *event_timers.begin();
      note(key, millis(time), time);
    }
    for (; !clock_timers.empty() && clock_timers.begin()->first <= clock;
         clock_timers.erase(clock_timers.begin())) {
      const auto [time, key] = *clock_timers.begin();
      note(key, millis(time), no_timestamp);
    }
  }

  void note(int key, std::int64_t value, Timestamp time) {
    emit({key, folded[key] = fold(folded[key], value)}, time);
  }

  std::map<int, std::int64_t> folded;
  Timestamp fired_up_to = no_timestamp;
  Timers event_timers;
  Timers clock_timers;
};

TEST_CASE("keyed process with both kinds of timers matches its model") {
  const int seed = GENERATE(range(0, seeds));
  CAPTURE(seed);
  TimerModel model;
  Trial(seed, [](const Stream& a, const Stream& b) {
    const auto flagged = [](const Stream& events, bool sets) {
      return events.map([sets](Event event) { return std::pair(event, sets); }).set_parallelism(1);
    };
    return flagged(a, true)
        .union_with(flagged(b, false))
        .key_by([](const std::pair<Event, bool>& flag) { return flag.first.key; })
        .process(
            [](std::pair<Event, bool> flag, Context& context, Collector<Event>& out) {
              (flag.second ? set_timer : delete_timer)(flag.first, context, out);
            },
            fire);
  }).run(model, true);
}

TEST_CASE("keyed co-process with both kinds of timers matches its model") {
  const int seed = GENERATE(range(0, seeds));
  CAPTURE(seed);
  TimerModel model;
  Trial(seed, [](const Stream& a, const Stream& b) {
    return a.connect(b).key_by(&Event::key, &Event::key).process(set_timer, delete_timer, fire);
  }).run(model, true);
}

}  // namespace
}  // namespace freshet::testing
