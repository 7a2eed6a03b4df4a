#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <random>
#include <ranges>
#include <set>
#include <thread>
#include <vector>

#include "freshet/api/testing/harness.hpp"
#include "tests/api/support.hpp"

namespace freshet::test {
namespace {

using testing::Harness;
using testing::Timed;
using Ints = std::vector<int>;
using FixedDelay = AsyncRetryStrategies::FixedDelayRetryStrategyBuilder<int>;
using Exponential = AsyncRetryStrategies::ExponentialBackoffDelayRetryStrategyBuilder<int>;

struct Call {
  int record;
  ResultFuture<int> future;
  Timestamp time;
};

/// Hands its calls to the test. A record that times out gives its negation.
class Asking final : public AsyncFunction<int, int> {
 public:
  Asking(std::vector<Call>& calls, std::vector<Call>& timeouts)
      : calls_(&calls), timeouts_(&timeouts) {}

  void open(RuntimeContext& context) override { platform_ = &context.platform(); }

  void async_invoke(const int& record, const ResultFuture<int>& future) override {
    if (record % 1000 == 999) {
      future.complete(record);
      future.complete(0);
    } else {
      calls_->emplace_back(record, future, platform_->wall_time());
    }
  }

  void timeout(const int& record, const ResultFuture<int>& future) override {
    timeouts_->emplace_back(record, future, platform_->wall_time());
    future.complete(-record);
  }

 private:
  std::vector<Call>* calls_;
  std::vector<Call>* timeouts_;
  Platform* platform_ = nullptr;
};

struct Rig {
  explicit Rig(bool ordered, std::int64_t capacity = 100, AsyncRetryStrategy<int> retry = {},
               Duration timeout = 1s, testing::HarnessOptions options = {}, bool keyed = false)
      : job(std::move(options)), in(job.input<int>()), out([&] {
          const DataStream<int> stream =
              keyed ? in.stream().key_by([](int id) { return id / 1000 % 3; }) : in.stream();
          const Asking f(calls, timeouts);
          return job.output(ordered ? AsyncDataStream::ordered_wait_with_retry(stream, f, timeout,
                                                                               capacity, retry)
                                    : AsyncDataStream::unordered_wait_with_retry(stream, f, timeout,
                                                                                 capacity, retry));
        }()) {}

  void answer(std::size_t call) {
    calls.at(call).future.complete(calls[call].record);
    job.run();
  }

  void fail(std::size_t call) {
    calls.at(call).future.complete_exceptionally(std::runtime_error("refused"));
    job.run();
  }

  std::vector<Call> calls;
  std::vector<Call> timeouts;
  Harness job;
  testing::Input<int> in;
  testing::Output<int> out;
};

/// A random run. A record is 1000 times its place in the input plus its fate: how many attempts
/// fail (1 to 3), no answer (500), two results (600) or an answer at once (999).
class Run {
 public:
  explicit Run(unsigned seed)
      : random_(seed),
        ordered_(seed % 2 == 0),
        keyed_(seed % 3 == 0),
        capacity_(pick(2) == 0 ? 1000 : 1 + pick(4)),
        parallelism_(pick(2) == 0 ? 1 : 1 + pick(3)),
        rig_(ordered_, capacity_,
             FixedDelay(3, 10ms)
                 .if_exception(RetryPredicates::has_exception)
                 .if_result(RetryPredicates::empty_result)
                 .build(),
             1s, {.parallelism = parallelism_, .seed = seed}, keyed_) {}

  void play() {
    const int crash_at = pick(120);
    for (int step = 0; step < 120; ++step) {
      if (step == crash_at) crash();
      const int choice = pick(10);
      if (choice < 3) {
        push();
      } else if (choice < 4) {
        watermark_ = static_cast<int>(input_.size());
        rig_.in.watermark(at(watermark_));
      } else {
        serve();
      }
      observe();
    }
    rig_.in.end();
    for (int step = 0; !rig_.job.finished(); ++step) {
      REQUIRE(step < 100'000);
      serve();
      observe();
    }
    observe();
    compare_with_model();
  }

 private:
  static Timestamp timestamp_of(int record) { return at(std::abs(record) / 1000); }

  int pick(std::size_t count) { return static_cast<int>(random_() % count); }

  void push() {
    constexpr std::array fates{0, 0, 0, 0, 0, 1, 2, 3, 500, 600, 999, 999, 999, 999};
    std::vector<Timed<int>> batch;
    for (int count = 1 + pick(3); count > 0; --count) {
      const int record = 1000 * static_cast<int>(input_.size() + 1) + fates.at(pick(fates.size()));
      input_.push_back(record);
      owed_[record] = watermark_;
      batch.push_back({record, timestamp_of(record)});
    }
    rig_.in.push_all(batch);
  }

  /// Answers some calls in random order, always soon enough, or lets time pass.
  void serve() {
    std::vector<Call>& calls = rig_.calls;
    std::ranges::shuffle(calls, random_);
    const bool time_passes = calls.empty() || pick(3) == 0;
    while (!calls.empty() && (time_passes || pick(2) == 0)) {
      answer(calls.back());
      stale_.push_back(std::move(calls.back()));
      calls.pop_back();
    }
    if (!stale_.empty()) {
      const Call& again = stale_[pick(stale_.size())];
      if (again.record % 1000 != 500 || !owed_.contains(again.record)) again.future.complete(0);
    }
    rig_.job.run_for(Duration(time_passes ? pick(150) : 0));
  }

  void answer(const Call& call) {
    first_asked_.try_emplace(call.record, call.time);
    const int fate = call.record % 1000;
    if (fate == 500) return;
    if (fate == 600) {
      call.future.complete_all({call.record, call.record});
    } else if (failures_[call.record]++ >= fate) {
      call.future.complete(call.record);
    } else if (pick(2) == 0) {
      call.future.complete_all({});
    } else {
      call.future.complete_exceptionally(Error("refused"));
    }
  }

  void crash() {
    const auto snapshot = rig_.job.snapshot();
    observe();
    for (int count = pick(4); count > 0; --count) serve();
    rig_.out.take();
    stale_.append_range(std::exchange(rig_.calls, {}));
    rig_.timeouts.clear();
    failures_.clear();
    first_asked_.clear();
    // The watermarks between the records in a checkpoint are not stored.
    for (int& watermark : owed_ | std::views::values) watermark = owed_.begin()->second;
    if (pick(2) == 0) {
      rig_.job.restore(snapshot);
    } else {
      always_alone_ = always_alone_ && parallelism_ == 1;
      parallelism_ = 1 + pick(3);
      rig_.job.restore(snapshot, parallelism_);
    }
  }

  void observe() {
    always_alone_ = always_alone_ && parallelism_ == 1;
    for (const auto& [value, timestamp] : rig_.out.take_timed()) {
      REQUIRE(timestamp == timestamp_of(value));
      output_.push_back(value);
      const auto owed = owed_.extract(std::abs(value));
      // Under backpressure, a channel may carry a watermark behind later rows.
      if (owed && always_alone_ && capacity_ == 1000 && !owed_.empty()) {
        REQUIRE(owed_.begin()->second >= owed.mapped());
      }
    }
    if (!owed_.empty()) REQUIRE(rig_.out.watermark() < timestamp_of(owed_.begin()->first));
    if (owed_.empty() && watermark_ > 0) REQUIRE(rig_.out.watermark() >= at(watermark_));

    std::set<int> asked;
    for (const Call& call : rig_.calls) asked.insert(call.record);
    for (const int record : first_asked_ | std::views::keys) asked.insert(record);
    std::erase_if(asked, [&](int record) { return !owed_.contains(record); });
    REQUIRE(std::cmp_less_equal(asked.size(), capacity_ * parallelism_));
    for (const Call& late : rig_.timeouts) REQUIRE(late.time == first_asked_.at(late.record) + 1s);
  }

  void compare_with_model() const {
    Ints expected;
    for (const int record : input_) {
      expected.insert(expected.end(), record % 1000 == 600 ? 2 : 1,
                      record % 1000 == 500 ? -record : record);
    }
    CHECK(sorted(output_) == sorted(expected));
    if (ordered_ && always_alone_) CHECK(output_ == expected);
    if (ordered_ && keyed_) {
      const auto by_key = [](Ints values) {
        std::ranges::stable_sort(values, {}, [](int value) { return std::abs(value) / 1000 % 3; });
        return values;
      };
      CHECK(by_key(output_) == by_key(expected));
    }
  }

  std::mt19937 random_;
  bool ordered_;
  bool keyed_;
  int capacity_;
  int parallelism_;
  bool always_alone_ = true;
  Rig rig_;
  int watermark_ = 0;
  Ints input_;
  Ints output_;
  /// The records without a result yet, each with the watermark that it followed.
  std::map<int, int> owed_;
  std::map<int, int> failures_;
  std::map<int, Timestamp> first_asked_;
  /// Calls whose answer, if it comes now, must be ignored.
  std::vector<Call> stale_;
};

TEST_CASE("async results match a model under any order, failures, timeouts and a restore") {
  for (unsigned seed = 0; seed < 120; ++seed) {
    CAPTURE(seed);
    Run(seed).play();
  }
}

TEST_CASE("unordered results leave as they come, but not across a watermark") {
  Rig rig(false);
  rig.in.push_all(Ints{1, 2});
  rig.in.watermark(at(10));
  rig.in.push_all(Ints{3, 4});
  rig.in.idle();
  rig.answer(3);
  rig.answer(1);
  CHECK(rig.out.take() == Ints{2});
  CHECK(rig.out.watermark() == no_timestamp);
  rig.answer(0);
  CHECK(rig.out.take() == Ints{1, 4});
  CHECK(rig.out.watermark() == at(10));
  CHECK_FALSE(rig.out.idle());
  rig.answer(2);
  CHECK(rig.out.idle());
}

TEST_CASE("a full operator lets a checkpoint pass, and asks again after a restore") {
  Rig rig(true, 2, {}, 0ms);
  rig.in.push_all(Ints{1, 2, 3});
  rig.in.push_all(Ints{4});
  rig.in.push_all(Ints{5});
  rig.job.advance_clock(24h);
  const auto snapshot = rig.job.snapshot();
  REQUIRE(rig.calls.size() == 2);

  rig.job.restore(snapshot);
  rig.in.end();
  rig.answer(0);
  CHECK(rig.out.take().empty());
  for (std::size_t call = 2; call < 7; ++call) {
    CHECK_FALSE(rig.job.finished());
    rig.answer(call);
  }
  CHECK(rig.out.take() == Ints{1, 2, 3, 4, 5});
  CHECK(rig.job.finished());
}

TEST_CASE("a full operator takes no more for a checkpoint than its limit") {
  Harness job({.patience = 1ms});
  const auto in = job.input<std::string>();
  AsyncDataStream::ordered_wait(
      in.stream(), [](const std::string&, const ResultFuture<int>&) {}, 0ms, 1);
  const std::string large(12 << 20, 'x');
  for (int count = 0; count < 3; ++count) {
    in.push(large);
    job.snapshot();
  }
  in.push(large);
  in.push(large);
  CHECK_THROWS_WITH(job.snapshot(), ContainsSubstring("the snapshot of 'AsyncWait'"));
}

TEST_CASE("checkpoints go on, and let little in, while no answer comes") {
  struct Silent final : AsyncFunction<std::int64_t, int> {
    void async_invoke(const std::int64_t&, const ResultFuture<int>&) override {}
    void snapshot_state(CheckpointId id) override {
      if (id >= 30) throw Error("thirty checkpoints");
    }
  };
  Environment env = make_environment(1);
  env.enable_checkpointing(1ms);
  std::int64_t made = 0;
  const auto numbers = env.from_sequence(1, std::int64_t{1} << 40)
                           .map([&](std::int64_t n) { return made = n; })
                           .map([](std::int64_t n) { return n; })
                           .start_new_chain();
  AsyncDataStream::ordered_wait(numbers, Silent(), 0ms);
  CHECK_THROWS_WITH(env.execute(), ContainsSubstring("thirty checkpoints"));
  CHECK(made < 32'768);
}

TEST_CASE("an input has loaded only when its answers have come") {
  Harness job;
  std::vector<Call> calls;
  const auto rules = job.input<int>();
  const auto facts = job.input<int>();
  const auto same = [](int n) { return n; };
  const auto out =
      job.output(AsyncDataStream::unordered_wait(rules.stream(), Asking(calls, calls), 1s)
                     .connect(facts.stream())
                     .load_first()
                     .map(same, same));
  facts.push(2);
  rules.push(1);
  rules.caught_up();
  CHECK(out.take().empty());
  calls.at(0).future.complete(1);
  job.run();
  CHECK(out.take() == Ints{1, 2});
}

TEST_CASE("each record backs off on its own, also after the input's end") {
  Rig rig(true, 100,
          Exponential(4, 10ms, 50ms, 2).if_exception(RetryPredicates::has_exception).build());
  rig.in.push(1);
  rig.in.end();
  for (std::size_t call = 0; call < 4; ++call) {
    rig.fail(call);
    while (rig.calls.size() == call + 1) rig.job.run_for(1ms);
  }
  const auto times = rig.calls | std::views::transform(&Call::time);
  CHECK(std::ranges::equal(times, std::array{at(0), at(10), at(30), at(70), at(120)}));
  CHECK(rig.job.counter("numAsyncRetries") == 4);
  CHECK_THROWS_WITH(rig.fail(4), "operator 'AsyncWait' failed: refused");
}

TEST_CASE("the timeout covers all retries, and the last result stands") {
  Rig rig(false, 100, FixedDelay(1, 600ms).if_result(RetryPredicates::empty_result).build());
  rig.in.push_all(Ints{1, 2});
  rig.calls.at(0).future.complete_all({});
  rig.job.run_for(600ms);
  rig.calls.at(1).future.complete_all({});
  rig.calls.at(2).future.complete_all({});
  rig.job.run_for(399ms);
  CHECK(rig.out.take().empty());
  rig.job.run_for(1h);
  CHECK(rig.out.take() == Ints{-2});
  CHECK(rig.calls.size() == 3);
  CHECK(rig.job.counter("numAsyncTimeouts") == 1);

  rig.in.push(3);
  CHECK_THROWS_WITH(rig.fail(3), ContainsSubstring("refused"));
}

TEST_CASE("by default a timeout fails the job, and a future outlives it") {
  std::optional<ResultFuture<std::string>> kept;
  {
    Harness job;
    const auto in = job.input<int>();
    AsyncDataStream::ordered_wait<std::string>(
        in.stream(), [&](int, const auto& future) { kept = future; }, 5s)
        .name("lookup");
    in.push(1);
    job.advance_clock(4999ms);
    CHECK_THROWS_WITH(job.advance_clock(1ms),
                      ContainsSubstring("'lookup' failed: a request timed out"));
  }
  kept.value().complete("too late");
}

TEST_CASE("answers race from other threads through checkpoints and a restart") {
  Environment env = make_environment(2, true);
  env.enable_checkpointing(1ms);
  std::atomic<bool> failed = false;
  const auto ask = [&](std::int64_t n, const ResultFuture<std::int64_t>& future) {
    if (n == 3000 && !failed.exchange(true)) {
      future.complete_exceptionally(TransientError("down"));
      return;
    }
    for (int copy = 0; copy < 2; ++copy) system_platform().run_in_pool([=] { future.complete(n); });
    if (n % 3 == 0) future.complete(n);
  };
  const auto answers = AsyncDataStream::unordered_wait(env.from_sequence(0, 4999), ask, 1h, 4);
  CHECK(std::ranges::equal(sorted_records(answers), std::views::iota(0, 5000)));
  CHECK(failed);
}

TEST_CASE("rows that come after the end of the input are answered too") {
  struct Farewell final : OneInputOperator<int, int> {
    void process_batch(Records<int>&) override {}
    void close() override { out().collect(7); }
  };
  Environment env = make_environment(1);
  Ints seen;
  const auto ask = [](int n, const ResultFuture<int>& future) {
    system_platform().run_in_pool([=] { future.complete(n); });
  };
  AsyncDataStream::ordered_wait(env.from_elements(1).transform<Farewell>("farewell"), ask,
                                Duration::max())
      .sink_to([&](int n) { seen.push_back(n); });
  env.execute();
  CHECK(seen == Ints{7});
}

TEST_CASE("wrong async settings are refused") {
  CHECK_THROWS_WITH(Rig(true, 0), ContainsSubstring("capacity must be at least 1, not 0"));
  CHECK_THROWS_WITH(Rig(true, 1, {}, -1ms), ContainsSubstring("timeout cannot be -1ms"));
  CHECK_THROWS_WITH(Rig(true, 1, FixedDelay(1, 1s).build()), ContainsSubstring("never retry"));
  CHECK_THROWS_WITH(FixedDelay(0, 1s), ContainsSubstring("at least 1 retry"));
  CHECK_THROWS_WITH(FixedDelay(1, 0s), ContainsSubstring("must be positive"));
  CHECK_THROWS_WITH(Exponential(1, 2s, 1s, 2), ContainsSubstring("less than its first"));
  CHECK_THROWS_WITH(Exponential(1, 1s, 2s, 0.5), ContainsSubstring("multiplier"));
  CHECK(Exponential(1, 1s, Duration::max(), 10).build().schedule.delay(999) == Duration::max());
}

}  // namespace
}  // namespace freshet::test
