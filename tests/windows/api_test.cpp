#include <cmath>
#include <cstdint>
#include <format>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "model.hpp"

namespace freshet::test {
namespace {

using namespace std::chrono_literals;
using Catch::Matchers::ContainsSubstring;
using testing::at;
using testing::Harness;
using Lines = std::vector<std::string>;
using Numbers = std::vector<testing::Timed<int>>;

std::string listed(const Iterable<int>& records) {
  return to_text(std::vector<int>(records.begin(), records.end()));
}

struct List : AllWindowFunction<int, std::string> {
  void apply(const TimeWindow& window, const Iterable<int>& records,
             Collector<std::string>& out) override {
    out.collect(std::format("{}..{} {}", window.start.time_since_epoch().count(),
                            window.end.time_since_epoch().count(), listed(records)));
  }
};

TEST_CASE("rolling reductions keep the first record's other fields, and break ties as asked") {
  Harness job;
  const auto in = job.input<Event>();
  const auto keyed = in.stream().key_by(&Event::key);
  const auto sum = job.output(keyed.sum(&Event::amount));
  const auto min = job.output(keyed.min(&Event::amount));
  const auto first_max = job.output(keyed.max_by(&Event::amount));
  const auto last_max = job.output(keyed.max_by(&Event::amount, false));
  in.push_all(std::vector<Event>{{1, 2, "a"}, {1, 5, "b"}, {1, 1, "c"}, {1, 5, "d"}});
  CHECK(sum.take() == std::vector<Event>{{1, 2, "a"}, {1, 7, "a"}, {1, 8, "a"}, {1, 13, "a"}});
  CHECK(min.take().back() == Event{1, 1, "a"});
  CHECK(first_max.take().back() == Event{1, 5, "b"});
  CHECK(last_max.take().back() == Event{1, 5, "d"});
  CHECK_THROWS_WITH(in.push({1, std::numeric_limits<std::int64_t>::max(), "e"}),
                    ContainsSubstring("overflowed"));

  Harness pairs;
  using Count = std::pair<std::string, int>;
  const auto words = pairs.input<Count>();
  const auto counts = pairs.output(words.stream().key_by(&Count::first).sum<1>());
  words.push_all(std::vector<Count>{{"a", 1}, {"a", 2}});
  CHECK(counts.take() == std::vector<Count>{{"a", 1}, {"a", 3}});

  CHECK(detail::is_below(-0.0, 0.0));
  CHECK(detail::is_below(HUGE_VAL, std::nan("")));
  CHECK_FALSE(detail::is_below(std::nan(""), 0.0));
}

TEST_CASE("sessions that touch merge, and a late record may revive a session but not open one") {
  Harness job;
  const auto in = job.input<int>();
  const auto sessions = in.stream().window_all(EventTimeSessionWindows::with_gap(10ms));
  const auto sums = job.output(sessions.sum());
  const auto lists = job.output(sessions.allowed_lateness(5ms).apply(List()));
  in.push_all({{1, at(-20)}, {2, at(-10)}, {4, at(1)}});
  in.watermark(at(0));
  CHECK(sums.take_timed() == Numbers{{3, at(-1)}});
  CHECK(lists.take() == Lines{"-20..0 [1, 2]"});
  in.push(8, at(-40));
  CHECK(job.counter("numLateRecordsDropped") == 2);
  in.push(16, at(-9));
  in.end();
  CHECK(sums.take_timed() == Numbers{{20, at(10)}});
  CHECK(lists.take() == Lines{"-20..11 [1, 2, 4, 16]"});
}

TEST_CASE("no record joins a processing-time window that has fired, though the clock goes back") {
  Harness job;
  const auto in = job.input<int>();
  const auto out =
      job.output(in.stream().window_all(TumblingProcessingTimeWindows::of(10ms)).sum());
  in.push(1);
  job.set_clock(at(9));
  in.push(2);
  job.set_clock(at(3));
  in.push(4);
  in.end();
  CHECK(out.take_timed() == Numbers{{1, at(9)}, {6, at(19)}});
}

/// Reports the records that are new at each firing, and the key's firings so far.
class News : public ProcessWindowFunction<int, std::string, bool> {
 public:
  explicit News(std::shared_ptr<Lines> calls) : calls_(std::move(calls)) {}

  void open(RuntimeContext& context) override {
    firings_ = context.value_state<int>("firings");
    calls_->emplace_back("open");
  }
  void process(const bool& /*key*/, Context& context, const Iterable<int>& records,
               Collector<std::string>& out) override {
    const auto seen = context.window_state().map_state<int, bool>("seen");
    firings_.modify([](int& count) { ++count; });
    for (const int record : records) {
      if (!seen.contains(record)) out.collect(std::format("{} in {}", record, *firings_.value()));
      seen.put(record, true);
    }
    context.output(sizes, static_cast<int>(records.size()));
  }
  void clear(Context& context) override {
    context.window_state().map_state<int, bool>("seen").for_each(
        [&](int record, bool) { calls_->push_back(std::format("clear {}", record)); });
  }
  void close() override { calls_->emplace_back("close"); }

  static inline const OutputTag<int> sizes{"sizes"};

 private:
  std::shared_ptr<Lines> calls_;
  ValueState<int> firings_;
};

TEST_CASE("a process function has state for its window and its key, side outputs and a life") {
  Harness job({.spill = true});
  const auto calls = std::make_shared<Lines>();
  const auto in = job.input<int>();
  const auto news = in.stream()
                        .key_by([](int) { return true; })
                        .window(TumblingEventTimeWindows::of(10ms, -2ms))
                        .allowed_lateness(5ms)
                        .process(News(calls));
  const auto out = job.output(news);
  const auto sizes = job.output(news.get_side_output(News::sizes));
  in.push_all({{1, at(7)}, {1, at(8)}});
  in.watermark(at(7));
  job.restore(job.snapshot());
  in.push(2, at(-2));
  in.end();
  CHECK(out.take() == Lines{"1 in 1", "2 in 2", "1 in 3"});
  CHECK(sizes.take_timed() == Numbers{{1, at(7)}, {2, at(7)}, {1, at(17)}});
  CHECK(*calls == Lines{"open", "open", "clear 1", "clear 2", "clear 1", "close"});
}

/// Fires at the third record, or 5 ms after the first.
struct ThreeOrTimeout : Trigger<int, GlobalWindow> {
  TriggerResult on_element(const int& /*value*/, Timestamp /*timestamp*/,
                           const GlobalWindow& /*window*/, TriggerContext& context) override {
    const auto arrivals = context.list_state<Timestamp>("arrivals");
    arrivals.add(context.current_processing_time());
    const std::vector<Timestamp> times = arrivals.get();
    context.register_processing_time_timer(times.front() + 5ms);
    if (times.size() < 3) return TriggerResult::proceed;
    context.delete_processing_time_timer(times.front() + 5ms);
    arrivals.clear();
    return TriggerResult::fire_and_purge;
  }
  TriggerResult on_processing_time(Timestamp time, const GlobalWindow& /*window*/,
                                   TriggerContext& context) override {
    context.list_state<Timestamp>("arrivals").clear();
    if (time > at(20)) context.register_processing_time_timer(time + 1ms);
    return TriggerResult::fire_and_purge;
  }
};

TEST_CASE("global windows fire by their trigger, whose timers fire once when the input ends") {
  Harness job;
  const auto in = job.input<int>();
  const auto global = in.stream().window_all(GlobalWindows::create());
  const auto never = job.output(global.sum());
  const auto batches = job.output(global.trigger(ThreeOrTimeout()).sum());
  const auto by_lambda =
      job.output(global
                     .trigger([](int value, Timestamp, GlobalWindow, TriggerContext&) {
                       return value == 8 ? TriggerResult::fire : TriggerResult::proceed;
                     })
                     .evictor([](EvictableRecords<int>& records) {
                       records.remove_if([](const auto& record) { return record.value == 2; });
                     })
                     .sum());
  const auto continuous = job.output(global.trigger(ContinuousEventTimeTrigger::of(1ms)).sum());
  const auto at_end =
      job.output(in.stream().window_all(GlobalWindows::create_with_end_of_stream_trigger()).sum());
  for (const int value : {1, 2, 4, 8}) {
    in.push(value, at(0));
    job.advance_clock(1ms);
  }
  job.restore(job.snapshot());
  job.set_clock(at(7));
  CHECK(batches.take() == std::vector{7});
  job.set_clock(at(20));
  in.push(16, at(0));
  in.end();
  CHECK(batches.take() == std::vector{8, 16});
  CHECK(by_lambda.take() == std::vector{13});
  CHECK(continuous.take() == std::vector{31});
  CHECK(at_end.take_timed() == Numbers{{31, end_of_time}});
  CHECK(never.take().empty());
}

/// Each record reaches as far back as its value.
struct Backwards : MergingWindowAssigner<> {
  void assign_windows(int value, Timestamp time, std::vector<TimeWindow>& windows) const {
    windows.push_back({time - Duration(value), time});
  }
};

struct DropAll : Evictor<int> {
  void evict_before(EvictableRecords<int>& records, const TimeWindow& window,
                    EvictorContext& /*context*/) override {
    if (window.start > at(10)) records.remove_if([](const auto&) { return true; });
  }
};

TEST_CASE("assigners and evictors of one's own") {
  Harness job;
  const auto in = job.input<int>();
  const auto out = job.output(in.stream().window_all(Backwards()).evictor(DropAll()).apply(List()));
  in.push_all({{1, at(9)}, {2, at(2)}, {6, at(8)}, {1, at(20)}});
  in.watermark(at(30));
  CHECK(out.take() == Lines{"0..9 [2, 1, 6]", "19..20 []"});
  CHECK_THROWS_WITH(in.push(0, at(40)), ContainsSubstring("which is empty"));
}

TEST_CASE("a window of many chunks is read, thinned out and merged, in and out of memory") {
  Harness job({.spill = true, .rocksdb = GENERATE(false, true)});
  const auto in = job.input<int>();
  const auto out = job.output(
      in.stream()
          .window_all(EventTimeSessionWindows::with_gap(10ms))
          .trigger(CountTrigger::of(20'000))
          .evictor([](EvictableRecords<int>& records) {
            records.remove_if([](const auto& at) { return at.value / 3000 % 3 != 1; });
          })
          .process([](WindowContext<>&, const Iterable<int>& records, Collector<int>& collector) {
            collector.collect(*std::ranges::max_element(records));
            records.for_each([&](int record) { collector.collect(record); });
          }));
  std::vector<int> kept;
  for (int thousand = 0; thousand < 40; ++thousand) {
    Numbers batch;
    for (int value = thousand * 1000; value < (thousand + 1) * 1000; ++value) {
      batch.push_back({value, at(thousand < 5 ? 0 : thousand < 11 ? 20 : 10)});
      if (value / 3000 % 3 == 1) kept.push_back(value);
    }
    in.push_all(batch);
    if (thousand == 30) job.restore(job.snapshot());
    if (thousand % 20 != 19) continue;
    std::vector<int> expected{kept.back()};
    expected.append_range(kept);
    CHECK(out.take() == expected);
  }
  CHECK(job.spilled_keys() > 0);
}

TEST_CASE("wrong arguments, missing timestamps and changed windows are errors") {
  const auto says = [](const char* text) { return ContainsSubstring(text); };
  CHECK_THROWS_WITH(TumblingEventTimeWindows::of(0s), says("size must be from 1 ms"));
  CHECK_THROWS_WITH(TumblingEventTimeWindows::of(Duration::max()), says("to 2^59 ms"));
  CHECK_THROWS_WITH(TumblingEventTimeWindows::of(1s, -1s), says("offset cannot be -1000 ms"));
  CHECK_THROWS_WITH(SlidingEventTimeWindows::of(1s, -1s), says("slide must be"));
  CHECK_THROWS_WITH(SlidingEventTimeWindows::of(24h, 1ms), says("more than the 10000000"));
  CHECK_THROWS_WITH(EventTimeSessionWindows::with_gap(-1s), says("gap must be"));
  CHECK_THROWS_WITH(CountTrigger::of(0), says("count must be"));
  CHECK_THROWS_WITH(ContinuousEventTimeTrigger::of(0s), says("interval must be"));

  const auto build = [](Harness& job, Duration size) {
    const auto in = job.input<int>();
    std::ignore = job.output(in.stream().window_all(TumblingEventTimeWindows::of(size)).sum());
    return in;
  };
  Harness job;
  const auto in = build(job, 1s);
  const auto sessions = in.stream().window_all(EventTimeSessionWindows::with_gap(1s));
  CHECK_THROWS_WITH(in.stream().count_window_all(5, 0), says("slide must be"));
  CHECK_THROWS_WITH(sessions.allowed_lateness(-1s), says("cannot be negative"));
  CHECK_THROWS_WITH(sessions.trigger(DeltaTrigger::of(1, std::minus())).sum(), says("can_merge"));

  const auto snapshot = job.snapshot();
  CHECK_THROWS_WITH(in.push(1), says("has no timestamp"));
  job.restore(snapshot);
  CHECK_THROWS_WITH(in.push(1, end_of_time - 1ms), says("too near the end of time"));

  Harness changed;
  build(changed, 2s);
  CHECK_THROWS_WITH(changed.restore(snapshot), says("holds windows of size 1000"));
}

TEST_CASE("the longest windows and lateness work at the farthest times") {
  const Timestamp time =
      GENERATE(Timestamp(-detail::farthest_time), Timestamp(detail::farthest_time));
  const Duration size = detail::longest_span;
  Harness job;
  const auto in = job.input<int>();
  const auto out = job.output(in.stream()
                                  .window_all(SlidingEventTimeWindows::of(size, size / 2))
                                  .allowed_lateness(Duration::max())
                                  .sum());
  in.push(1, time);
  in.watermark(time + size);
  in.push(2, time);
  in.end();
  const Timestamp first = time + (size / 2) - 1ms;
  const Timestamp second = time + size - 1ms;
  CHECK(out.take_timed() == Numbers{{1, first}, {1, second}, {3, second}, {3, first}});
}

}  // namespace
}  // namespace freshet::test
