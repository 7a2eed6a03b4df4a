#include "freshet/api/testing/harness.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <fstream>
#include <ranges>
#include <sstream>
#include <stdexcept>
#include <thread>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "freshet/api/source/throttled_source.hpp"
#include "freshet/file/csv_source.hpp"
#include "tests/support/paths.hpp"

namespace freshet::testing {
namespace {

using namespace std::chrono_literals;
using Catch::Matchers::ContainsSubstring;
using Ints = std::vector<int>;
using TimedInts = std::vector<Timed<int>>;

struct Row {
  std::string name;
  int amount = 0;
};

Ints sorted(Ints values) {
  std::ranges::sort(values);
  return values;
}

/// Running sums by last digit.
OperatorStream<int> sums(const DataStream<int>& numbers) {
  return numbers.key_by([](int n) { return n % 10; }).reduce(std::plus<>()).uid("sums");
}

/// Emits each number when the clock reaches that many milliseconds.
OperatorStream<int> alarms(const DataStream<int>& numbers) {
  return numbers.key_by([](int n) { return n; })
      .process(
          [](int n, KeyedContext<int>& context, Collector<int>&) {
            context.timer_service().register_processing_time_timer(at(n));
          },
          [](Timestamp, KeyedContext<int>& context, Collector<int>& out) {
            const Timestamp now = context.timer_service().current_processing_time();
            out.collect(static_cast<int>(now.time_since_epoch().count()));
          });
}

/// Holds each batch until the gate is opened, and perhaps its own start too.
class Gate final : public OneInputOperator<int, int> {
 public:
  Gate(std::atomic<bool>* open, Signal* wake, bool holds_start = false)
      : open_(open), wake_(wake), holds_start_(holds_start) {}

  void open() override { *wake_ = context().wake_signal(); }
  void start() override {
    context().wait_until([this] { return !holds_start_ || *open_; });
  }
  void process_batch(Records<int>& records) override {
    context().wait_until([this] { return open_->load(); });
    for_each(records, [this](int n) { out().collect(n); });
  }

 private:
  std::atomic<bool>* open_;
  Signal* wake_;
  bool holds_start_;
};

TEST_CASE("an input emits exactly what it is given") {
  Harness job;
  const auto in = job.input<int>("numbers");
  const auto out = job.output(in.stream());
  in.push(1);
  in.push(2, at(-5));
  in.push_all({{3, at(7)}, {4, at(6)}});
  in.push_all({5});
  in.push_all(Ints{});
  CHECK(out.size() == 5);
  CHECK(out.take_timed() == TimedInts{{1}, {2, at(-5)}, {3, at(7)}, {4, at(6)}, {5}});
  CHECK(out.take().empty());
  CHECK(out.watermark() == no_timestamp);
  in.watermark(at(9));
  in.watermark(at(8));
  CHECK(out.watermark() == at(9));
  CHECK(!job.finished());
  in.end();
  CHECK(out.watermark() == end_of_time);
  CHECK(job.finished());
  CHECK_THROWS_WITH(in.push(6), "the input 'numbers' has ended");
  CHECK((std::ostringstream() << Timed<Row>{{"a", 1}, at(2)}).str() ==
        R"({name: "a", amount: 1} @ 2)");
}

TEST_CASE("an idle input holds back no watermark until it resumes") {
  Harness job({.parallelism = GENERATE(1, 3)});
  const auto a = job.input<int>();
  const auto b = job.input<int>();
  const auto out = job.output(sums(a.stream().union_with(b.stream())));
  a.watermark(at(10));
  b.caught_up();
  CHECK(out.watermark() == no_timestamp);
  b.idle();
  CHECK(out.watermark() == at(10));
  a.idle();
  CHECK(out.idle());
  b.watermark(at(11));
  a.watermark(at(20));
  CHECK(!out.idle());
  CHECK(out.watermark() == at(11));
}

TEST_CASE("an input without event time holds back no watermark") {
  Harness job;
  const auto events = job.input<int>();
  const auto rules = job.input_without_event_time<int>();
  const auto out = job.output(events.stream().union_with(rules.stream()));
  events.watermark(at(10));
  CHECK(out.watermark() == at(10));
}

TEST_CASE("the clock jumps, or stops at every timer") {
  Harness job;
  const auto in = job.input<int>();
  const auto out = job.output(alarms(in.stream()));
  in.push_all(Ints{10, 20, 30, 2500, 2600, 9000});
  job.advance_clock(9ms);
  CHECK(out.take().empty());
  job.set_clock(at(25));
  CHECK(out.take() == Ints{25, 25});
  job.advance_clock(-20ms);
  job.run_for(3s);
  CHECK(job.clock() == at(3005));
  CHECK(out.take() == Ints{30, 2500, 2600});
  job.set_clock(end_of_time - 1h);
  CHECK(out.size() == 1);
  CHECK_THROWS_WITH(job.advance_clock(2h), ContainsSubstring("past an end of time"));
}

TEST_CASE("a snapshot is restored again and again, at any parallelism") {
  const bool spill = GENERATE(false, true);
  Harness job({.parallelism = 2, .spill = spill, .rocksdb = GENERATE(false, true)});
  const auto in = job.input<int>();
  const auto out = job.output(sums(in.stream()));
  in.push_all(Ints{1, 2, 3});
  in.watermark(at(5));
  const Snapshot early = job.snapshot();
  in.push_all(Ints{1, 2, 3});
  in.end();
  const Snapshot last = job.snapshot();
  CHECK(sorted(out.take()) == Ints{1, 2, 2, 3, 4, 6});

  for (const int parallelism : {2, 3, 1}) {
    job.restore(early, parallelism);
    CHECK(out.watermark() == at(5));
    in.push_all(Ints{11, 12, 13});
    CHECK(sorted(out.take()) == Ints{12, 14, 16});
    job.snapshot();
  }
  CHECK((job.spilled_keys() > 0) == spill);

  job.restore(last);
  CHECK(job.finished());
  CHECK_THROWS_WITH(in.push(1), ContainsSubstring("has ended"));
  CHECK_THROWS_WITH(job.restore({}), ContainsSubstring("what snapshot() returned"));
}

TEST_CASE("a snapshot holds the files of records that wait for their turn") {
  Harness job({.spill = true});
  const auto in = job.input<int>();
  const auto out = job.output(in.stream().in_event_time_order());
  TimedInts records;
  for (int i = 0; i < 50'000; ++i) records.push_back({i, at(i)});
  in.push_all(records | std::views::reverse);
  job.restore(job.snapshot());
  in.end();
  CHECK((out.take_timed() == records));
}

TEST_CASE("a snapshot outlives its harness, and restores a changed job") {
  const Snapshot snapshot = [] {
    Harness job;
    const auto in = job.input<int>();
    sums(in.stream());
    in.push(1);
    return job.snapshot();
  }();

  Harness changed;
  const auto in = changed.input<int>();
  const auto out = changed.output(sums(in.stream()).map(std::negate<>()));
  changed.restore(snapshot);
  in.push(12);
  changed.restore(changed.snapshot());
  in.push_all(Ints{11, 2});
  CHECK(out.take() == Ints{-12, -12, -14});

  Harness forgetful;
  forgetful.input<int>().stream().print();
  CHECK_THROWS_WITH(forgetful.restore(snapshot), ContainsSubstring("uid 'sums'"));
}

TEST_CASE("a snapshot commits two-phase sinks, and a restore drops what came after it") {
  Harness job;
  const auto in = job.input<int>();
  const CollectSink<int> sink;
  in.stream().sink_to(sink);
  in.push(1);
  CHECK(sink.records().empty());
  const Snapshot snapshot = job.snapshot();
  CHECK(sink.records() == Ints{1});
  in.push(2);
  job.restore(snapshot);
  in.push(3);
  in.end();
  CHECK(sink.records() == Ints{1, 3});
}

TEST_CASE("a failure is thrown by the call that caused it") {
  Harness job;
  const auto in = job.input<int>();
  const auto check = [](int n, ProcessContext& context, Collector<int>& out) {
    context.metrics().counter("seen").inc();
    context.metrics().gauge("last").set(n);
    if (n < 0) throw std::invalid_argument("negative");
    out.collect(n);
  };
  const auto out = job.output(in.stream().process(check).name("Check"));
  in.push(1);
  const Snapshot snapshot = job.snapshot();
  CHECK_THROWS_WITH(in.push(-1), "operator 'Check' failed: negative");
  CHECK_THROWS_WITH(in.push(2), ContainsSubstring("only restore()"));
  CHECK(out.take() == Ints{1});
  CHECK(job.counter("seen") == 2);
  CHECK(!job.finished());

  job.restore(snapshot);
  in.push(3);
  CHECK(out.take() == Ints{3});
  CHECK(job.counter("seen") == 3);
  CHECK(job.gauge("last") == 3);
  CHECK_THROWS_WITH(job.gauge("lost"), "the job has no gauge 'lost'");
}

TEST_CASE("a function hears of each checkpoint, and then that it is complete") {
  struct Listener : ReduceFunction<int> {
    int reduce(int so_far, int) override { return so_far; }
    void snapshot_state(CheckpointId id) override { heard->emplace_back("taken", id); }
    void notify_checkpoint_complete(CheckpointId id) override { heard->emplace_back("done", id); }
    std::vector<std::pair<std::string, CheckpointId>>* heard = nullptr;
  };
  std::vector<std::pair<std::string, CheckpointId>> heard;
  Listener listener;
  listener.heard = &heard;
  Harness job;
  const auto keyed = job.input<int>().stream().key_by(std::identity());
  std::ignore = job.output(GENERATE(true, false) ? keyed.reduce(listener)
                                                 : keyed.count_window(2).reduce(listener));
  job.snapshot();
  REQUIRE_FALSE(heard.empty());
  const CheckpointId id = heard.front().second;
  CHECK(heard == decltype(heard){{"taken", id}, {"done", id}});
}

TEST_CASE("misuse of a harness is explained") {
  Harness job;
  const auto in = job.input<int>();
  SECTION("a call from inside the job") {
    in.stream().sink_to([&](int n) { in.push(n); });
    CHECK_THROWS_WITH(in.push(1), ContainsSubstring("cannot call the job's harness"));
  }
  SECTION("an operator that comes too late") {
    in.push(1);
    const auto out = job.output(in.stream());
    CHECK_THROWS_WITH(out.take(), ContainsSubstring("added to a job that runs"));
  }
  SECTION("a counter that it lacks") {
    CHECK_THROWS_WITH(job.counter("none"), ContainsSubstring("no counter 'none'"));
  }
  SECTION("a stream of another job") {
    CHECK_THROWS_WITH(Harness().output(in.stream()), ContainsSubstring("its own harness"));
  }
}

TEST_CASE("other threads are waited for, as long as patience lasts") {
  std::atomic<bool> open = false;
  Signal wake;
  const bool patient = GENERATE(false, true);
  Harness job({.patience = patient ? 1min : 10ms});
  const auto in = job.input<int>();
  const auto out = job.output(in.stream().transform<Gate>("Gate", &open, &wake));
  in.push(1);
  in.push(2);
  in.watermark(at(3));
  CHECK(out.size() == 0);
  if (!patient) {
    CHECK_THROWS_WITH(job.wait_until([&] { return out.size() > 0; }), ContainsSubstring("10ms"));
    CHECK_THROWS_WITH(job.snapshot(), ContainsSubstring("Gate"));
    return;
  }
  const std::jthread opener([&open, wake] {
    std::this_thread::sleep_for(10ms);
    open = true;
    wake.notify();
  });
  SECTION("by wait_until") {
    job.wait_until([&] { return out.size() == 2; });
  }
  SECTION("by a snapshot, which covers all that was given before it") {
    job.restore(job.snapshot());
  }
  CHECK(out.take() == Ints{1, 2});
  CHECK(out.watermark() == at(3));
}

TEST_CASE("an input keeps what it is given while the job is still opening") {
  std::atomic<bool> open = false;
  Signal wake;
  Harness job;
  const auto in = job.input<int>();
  const auto out = job.output(in.stream().transform<Gate>("Gate", &open, &wake, true));
  in.push_all({1, 2});
  in.end();
  open = true;
  wake.notify();
  CHECK(out.take() == Ints{1, 2});
  CHECK(job.finished());
}

TEST_CASE("a job with real sources runs to its end") {
  const test::TempDir folder;
  std::ofstream(folder / "rows.csv") << "name,amount\na,1\nb,2\n";
  Harness job({.arguments = {folder / "rows.csv"}});
  Environment& env = job.env();
  env.from_source(CsvSource<Row>(env.arguments().at(0))).map(&Row::amount).print("file");
  const auto out = job.output(env.from_source(ThrottledSource(
      GeneratorSource(5, [](std::uint64_t i) { return static_cast<int>(i); }), 1.0)));
  CHECK(job.take_printed() == std::vector<std::string>{"file> 1", "file> 2"});
  job.run_for(2s);
  CHECK(out.take() == Ints{0, 1, 2});
  job.restore(job.snapshot());
  job.run_for(24h);
  CHECK(out.take() == Ints{3, 4});
  CHECK(job.take_printed().empty());
  CHECK(job.finished());
}

TEST_CASE("the seed alone decides how tasks interleave") {
  const auto order = [](std::uint64_t seed) {
    Harness job({.parallelism = 4, .seed = seed});
    const auto numbers = job.env().from_sequence(1, 200);
    return job.output(numbers).take();
  };
  CHECK(order(1) == order(1));
  CHECK(order(1) != order(2));
}

}  // namespace
}  // namespace freshet::testing
