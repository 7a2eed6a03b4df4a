#include <array>
#include <cstddef>
#include <map>
#include <memory>
#include <tuple>
#include <utility>

#include "tests/joins/support.hpp"

namespace {

/// A record whose copies can be counted.
struct Tracked {
  int key = 0;
  std::shared_ptr<int> token;
};

}  // namespace

template <>
struct freshet::Representation<Tracked> {
  static int store(const Tracked& tracked) { return tracked.key; }
  static Tracked load(int key) { return {.key = key}; }
};

namespace freshet::test {
namespace {

/// The ids of a left and a right event, and then their times.
using Pair = std::tuple<int, int, Timestamp, Timestamp>;
using Pairs = std::vector<Timed<Pair>>;

struct Bounds {
  Duration lower;
  Duration upper;
  bool lower_exclusive = false;
  bool upper_exclusive = false;
};

const std::array<OutputTag<Event>, 2> late_tags{OutputTag<Event>("left"),
                                                OutputTag<Event>("right")};

class MakePair : public ProcessJoinFunction<Event, Event, Pair> {
 public:
  void process_element(const Event& left, const Event& right, Context& context,
                       Collector<Pair>& out) override {
    out.collect({left.id, right.id, context.left_timestamp(), context.right_timestamp()});
  }
};

struct JoinJob {
  explicit JoinJob(const Bounds& bounds, testing::HarnessOptions options = {})
      : job(std::move(options)),
        in{job.input<Event>("left"), job.input<Event>("right")},
        joined(join(bounds)),
        out(job.output(joined)),
        late{job.output(joined.get_side_output(late_tags[0])),
             job.output(joined.get_side_output(late_tags[1]))} {}

  OperatorStream<Pair> join(const Bounds& bounds) {
    auto bounded = in[0]
                       .stream()
                       .key_by(&Event::key)
                       .interval_join(in[1].stream().key_by(&Event::key))
                       .between(bounds.lower, bounds.upper)
                       .side_output_left_late_data(late_tags[0])
                       .side_output_right_late_data(late_tags[1]);
    if (bounds.lower_exclusive) bounded = bounded.lower_bound_exclusive();
    if (bounds.upper_exclusive) bounded = bounded.upper_bound_exclusive();
    return bounded.process(MakePair());
  }

  void watermark(Timestamp time) const {
    for (const auto& input : in) input.watermark(time);
  }

  Harness job;
  std::array<testing::Input<Event>, 2> in;
  OperatorStream<Pair> joined;
  testing::Output<Pair> out;
  std::array<testing::Output<Event>, 2> late;
};

/// Flink's rules, by brute force: a row leaves when the watermark next moves to the end of its
/// wait.
class Model {
 public:
  explicit Model(const Bounds& bounds)
      : lower_(bounds.lower + Duration(bounds.lower_exclusive ? 1 : 0)),
        upper_(bounds.upper - Duration(bounds.upper_exclusive ? 1 : 0)) {}

  void push(std::size_t side, const Timed<Event>& row) {
    if (row.timestamp < watermark_) {
      late[side].push_back(row);
      return;
    }
    for (const Timed<Event>& other : rows_[1 - side]) {
      const auto& [left, left_time] = side == 0 ? row : other;
      const auto& [right, right_time] = side == 0 ? other : row;
      const Duration gap = right_time - left_time;
      if (left.key != right.key || gap < lower_ || gap > upper_) continue;
      pairs.push_back(
          {{left.id, right.id, left_time, right_time}, std::max(left_time, right_time)});
    }
    rows_[side].push_back(row);
  }

  void watermark(Timestamp time) {
    if (time <= watermark_) return;
    watermark_ = time;
    for (const std::size_t side : {0, 1}) {
      const Duration wait = side == 0 ? upper_ : -lower_;
      std::erase_if(rows_[side], [&](const Timed<Event>& row) {
        return row.timestamp + std::max(wait, 0ms) <= time;
      });
    }
  }

  Pairs pairs;
  std::array<std::vector<Timed<Event>>, 2> late;

 private:
  Duration lower_;
  Duration upper_;
  Timestamp watermark_ = no_timestamp;
  std::array<std::vector<Timed<Event>>, 2> rows_;
};

struct Shape {
  int keys;
  int most_rows_a_batch;
  /// Of bounds, and of disorder.
  int span;
  std::size_t padding;
};

void check_against_model(const Shape& shape, int seed) {
  Random random(seed);
  const int lower = random.one_in(4) ? 0 : random.between(-shape.span, shape.span / 2);
  const int upper = lower < 0 && random.one_in(3) ? 0 : lower + random.between(0, shape.span);
  const Bounds bounds{Duration(lower), Duration(upper), random.one_in(4), random.one_in(4)};
  const bool spill = seed % 3 != 0;
  CAPTURE(seed, lower, upper, bounds.lower_exclusive, bounds.upper_exclusive);

  JoinJob join(bounds, {.parallelism = random.between(1, 2), .spill = spill});
  Model model(bounds);
  constexpr int steps = 50;
  const int crash_at = random.between(0, steps - 1);
  int watermark = -4 * shape.span;
  int ids = 0;
  const auto make_batch = [&] {
    std::vector<Timed<Event>> batch(random.between(1, shape.most_rows_a_batch));
    for (auto& [event, time] : batch) {
      event = {random.between(1, shape.keys), ++ids, std::string(shape.padding, 'x')};
      time = at(watermark + (random.one_in(8) ? 0 : random.between(-2, 2 * shape.span)));
    }
    return batch;
  };

  for (int step = 0; step < steps; ++step) {
    if (step == crash_at) {
      crash_and_restore(join.job, random, [&] { join.in[0].push_all(make_batch()); });
      join.out.take();
      join.late[0].take();
    }
    if (random.one_in(4)) {
      watermark += random.between(1, shape.span);
      join.watermark(at(watermark));
      model.watermark(at(watermark));
    }
    const std::size_t side = random.between(0, 1);
    const auto batch = make_batch();
    join.in[side].push_all(batch);
    for (const auto& row : batch) model.push(side, row);
    REQUIRE(sorted(join.out.take_timed()) == sorted(std::exchange(model.pairs, {})));
    REQUIRE(sorted(join.late[side].take_timed()) == sorted(std::exchange(model.late[side], {})));
  }
  if (spill) CHECK(join.job.spilled_keys() > 0);
  for (const auto& input : join.in) input.end();
  CHECK(join.job.finished());
  CHECK(join.out.size() == 0);
}

TEST_CASE("an interval join follows Flink's rules, for keys with a few rows") {
  check_against_model({.keys = 8, .most_rows_a_batch = 6, .span = 6, .padding = 20},
                      GENERATE(range(0, 90)));
}

TEST_CASE("an interval join follows Flink's rules, for a key with many blocks of rows") {
  check_against_model({.keys = 1, .most_rows_a_batch = 60, .span = 40, .padding = 0},
                      GENERATE(range(0, 6)));
}

TEST_CASE("an interval join follows Flink's rules, for rows so large that blocks need branches") {
  check_against_model({.keys = 1, .most_rows_a_batch = 25, .span = 12, .padding = 30'000},
                      GENERATE(range(0, 6)));
}

TEST_CASE("a hot key's partners come in order of time and then of arrival, whatever their order") {
  constexpr int rows = 60'000;
  constexpr int times = 500;
  JoinJob join({0ms, 1ms}, {.spill = true, .rocksdb = true});
  Random random(1);
  std::map<Timestamp, std::vector<int>> ids_at;
  for (int id = 0; id < rows;) {
    std::vector<Timed<Event>> batch(5000);
    for (auto& [event, time] : batch) {
      event.id = id++;
      time = at(random.between(1, times));
      ids_at[time].push_back(event.id);
    }
    join.in[1].push_all(batch);
  }
  join.job.restore(join.job.snapshot(), 2);

  for (int time = 1; time < times; time += 37) {
    join.watermark(at(time - 1));
    join.in[0].push({}, at(time));
    std::vector<int> ids;
    for (const Pair& pair : join.out.take()) ids.push_back(std::get<1>(pair));
    std::vector<int> expected = ids_at[at(time)];
    expected.append_range(ids_at[at(time + 1)]);
    REQUIRE(ids == expected);
  }
}

TEST_CASE("an interval join lets go of every row, even behind one from the far future") {
  Harness job;
  const auto in = job.input<Tracked>();
  const auto keyed = in.stream().key_by(&Tracked::key);
  keyed.interval_join(keyed)
      .between(-10ms, 10ms)
      .process([](const Tracked&, const Tracked&, JoinContext&, Collector<int>&) {});
  const auto token = std::make_shared<int>();

  in.push({.key = 1}, at(1'000'000'000));
  for (const auto& [key, count] : {std::pair(1, 300), {2, 300}, {3, 3}, {4, 1}}) {
    for (int i = 0; i < count; ++i) in.push({key, token}, at(i));
  }
  CHECK(token.use_count() == 1 + 2 * 604);
  in.watermark(at(320));
  CHECK(token.use_count() == 1);
}

TEST_CASE("an interval join works at the ends of time, and with no bounds at all") {
  const Timestamp first = no_timestamp + 1ms;
  JoinJob near({-5ms, 5ms});
  near.in[0].push_all({{{.id = 1}, first}, {{.id = 2}, end_of_time}});
  near.in[1].push_all({{{.id = 3}, first + 5ms}, {{.id = 4}, end_of_time - 5ms}});
  CHECK(near.out.take() ==
        std::vector<Pair>{{1, 3, first, first + 5ms}, {2, 4, end_of_time, end_of_time - 5ms}});
  for (const auto& input : near.in) input.end();
  CHECK(near.job.finished());

  JoinJob unbounded({Duration::min(), Duration::max()});
  unbounded.in[0].push({.id = 1}, at(-1'000));
  unbounded.watermark(at(1'000'000'000'000));
  unbounded.in[1].push({.id = 2}, at(2'000'000'000'000));
  CHECK(unbounded.out.size() == 1);
}

TEST_CASE("an interval join takes a lambda, joins a stream with itself and counts what it drops") {
  Harness job;
  const auto in = job.input<int>();
  const auto keyed = in.stream().key_by([](int n) { return n % 2; });
  const OutputTag<Timestamp> times("times");
  const auto sums = keyed.interval_join(keyed).in_event_time().between(1ms, 1s).process(
      [&](int left, int right, JoinContext& context, Collector<int>& out) {
        context.output(times, context.timestamp());
        out.collect(left + right);
      });
  const auto out = job.output(sums);
  const auto side = job.output(sums.get_side_output(times));

  in.push_all({{10, at(20)}, {1, at(15)}, {200, at(10)}});
  CHECK(out.take_timed() == std::vector<Timed<int>>{{210, at(20)}});
  CHECK(side.take_timed() == std::vector<Timed<Timestamp>>{{at(20), at(20)}});
  in.watermark(at(30));
  in.push(4, at(29));
  CHECK(out.size() == 0);
  CHECK(job.counter("numLateRecordsDropped") == 2);
}

TEST_CASE("an interval join explains wrong bounds and missing timestamps") {
  CHECK_THROWS_WITH(JoinJob({2s, 1s}), ContainsSubstring("2000 ms, is above the upper bound"));
  const JoinJob join({0s, 1s});
  CHECK_THROWS_WITH(join.in[1].push({}), ContainsSubstring("its right stream has none"));
}

}  // namespace
}  // namespace freshet::test
