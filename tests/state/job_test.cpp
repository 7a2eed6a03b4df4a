// State as a job's functions use it.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "freshet/api/testing/harness.hpp"

namespace freshet::test {
namespace {

using namespace std::chrono_literals;
using testing::Harness;

struct Add final : ReduceFunction<int> {
  int reduce(int so_far, int value) override { return so_far + value; }
};

/// Emits how often it has seen each key. A negative record sets a timer that emits the same.
class Count final : public KeyedProcessFunction<int, int, int> {
 public:
  explicit Count(StateTtlConfig ttl) : ttl_(ttl) {}

  void open(RuntimeContext& context) override {
    count_ = context.reducing_state<int>("count", Add(), ttl_);
  }

  void process_element(int key, Context& context, Collector<int>& out) override {
    count_.add(1);
    out.collect(count_.get().value_or(0));
    if (key < 0)
      context.timer_service().register_event_time_timer(context.timestamp() - (key * 1min));
  }

  void on_timer(Timestamp /*time*/, Context& /*context*/, Collector<int>& out) override {
    out.collect(count_.get().value_or(0));
  }

 private:
  StateTtlConfig ttl_;
  ReducingState<int> count_;
};

int itself(int key) { return key; }

struct CountingJob : Harness {
  CountingJob(const StateTtlConfig& ttl, bool spill)
      : Harness({.parallelism = 2, .spill = spill}),
        in(input<int>()),
        out(output(in.stream().key_by(&itself).process(Count(ttl)))) {}

  int count(int key, Duration time) const {
    in.push(key, Timestamp(time));
    return out.take().at(0);
  }

  testing::Input<int> in;
  testing::Output<int> out;
};

/// Shows what has expired and is not cleaned up yet.
const StateTtlConfig revealing = StateTtlConfig(1h).set_state_visibility(
    StateTtlConfig::StateVisibility::return_expired_if_not_cleaned_up);

struct Mean final : AggregateFunction<int, std::pair<int, int>, double> {
  Accumulator create_accumulator() override { return {}; }
  void add(const int& value, Accumulator& sum) override {
    sum = {sum.first + value, sum.second + 1};
  }
  double get_result(const Accumulator& sum) override {
    return static_cast<double>(sum.first) / sum.second;
  }
};

}  // namespace

TEST_CASE("an outage longer than the time to live expires nothing") {
  const bool spill = GENERATE(false, true);
  CountingJob job(StateTtlConfig(1h), spill);
  CHECK(job.count(1, 0min) == 1);
  job.in.watermark(Timestamp(0min));
  const auto snapshot = job.snapshot();

  job.advance_clock(2h);
  job.restore(snapshot, 3);
  CHECK(job.count(1, 5min) == 2);
  CHECK(job.count(1, 65min - 1ms) == 3);
  CHECK(job.count(1, 125min - 1ms) == 1);
  CHECK((job.spilled_keys() > 0) == spill);
}

TEST_CASE("a timer sees the state of its own time, however far the watermark jumps") {
  CountingJob job(StateTtlConfig(1h), GENERATE(false, true));
  job.count(-59, 0min);
  job.count(-60, 0min);
  GENERATE(false, true) ? job.in.end() : job.in.watermark(Timestamp(10h));
  auto counts = job.out.take();
  std::ranges::sort(counts);
  CHECK(counts == std::vector{0, 1});
}

TEST_CASE("a job cleans up as its watermark or its clock advances") {
  const bool by_clock = GENERATE(false, true);
  CountingJob job(by_clock ? revealing.use_processing_time() : revealing, GENERATE(false, true));
  const auto pass = [&](Duration time) {
    by_clock ? job.run_for(Timestamp(time) - job.clock()) : job.in.watermark(Timestamp(time));
  };
  job.count(1, 0min);
  job.count(2, 0min);
  pass(1h - 1ms);
  CHECK(job.count(1, 1h - 1ms) == 2);
  pass(1h);
  CHECK(job.count(1, 1h) == 3);
  CHECK(job.count(2, 1h) == 1);
}

TEST_CASE("a time to live that moves to the other clock starts again") {
  const bool spill = GENERATE(false, true);
  CountingJob before(StateTtlConfig(1h), spill);
  before.count(1, 0min);
  before.count(2, 0min);

  CountingJob after(revealing.use_processing_time(), spill);
  after.set_clock(Timestamp(1000h));
  after.restore(before.snapshot());
  after.run_for(59min);
  CHECK(after.count(1, 0min) == 2);
  after.run_for(1min);
  CHECK(after.count(2, 0min) == 1);
}

TEST_CASE("without watermarks a time to live follows the clock") {
  Harness job({.parallelism = 1});
  auto in = job.input_without_event_time<int>();
  const auto average = [](int value, KeyedContext<int>& context, Collector<double>& means) {
    const auto mean = context.aggregating_state("mean", Mean(), StateTtlConfig(1h));
    mean.add(value);
    means.collect(mean.get().value_or(0));
  };
  const auto same_key = [](int) { return 0; };
  auto means = job.output(in.stream().key_by(same_key).process(average));
  auto sums = job.output(in.stream().key_by(same_key).reduce(Add(), StateTtlConfig(1h)));
  auto clocks =
      job.output(in.stream().process([](int, ProcessContext& context, Collector<Timestamp>& out) {
        CHECK_THROWS_WITH(context.timer_service().register_event_time_timer({}),
                          Catch::Matchers::ContainsSubstring("call key_by()"));
        out.collect(context.timer_service().current_processing_time());
      }));
  for (const int minutes : {0, 59, 60}) {
    job.advance_clock(minutes * 1min);
    in.push(minutes);
  }
  CHECK(means.take() == std::vector{0.0, 29.5, 60.0});
  CHECK(sums.take() == std::vector{0, 59, 60});
  CHECK(clocks.take().back() == Timestamp(119min));
}

TEST_CASE("every subtask gets all of a union list") {
  Harness job({.parallelism = 2});
  auto in = job.input<int>();
  auto out = job.output(in.stream().key_by(&itself).process(
      [](int key, KeyedContext<int>& context, Collector<std::uint64_t>& sizes) {
        const auto seen = context.operator_union_list_state<int>("seen");
        key < 0 ? sizes.collect(seen.size()) : seen.add(key);
      }));
  for (int key = 0; key < 20; ++key) in.push(key, Timestamp());
  job.restore(job.snapshot(), GENERATE(2, 3));
  for (int key = 1; key <= 20; ++key) in.push(-key, Timestamp());
  CHECK(out.take() == std::vector<std::uint64_t>(20, 20));
}

}  // namespace freshet::test
