#include <map>
#include <numeric>
#include <set>
#include <tuple>

#include "tests/order/support.hpp"

namespace freshet::order_test {
namespace {

/// One call of a function: for a record's value, or -1 for a timer.
struct Call {
  int key = 0;
  int value = 0;
  std::int64_t time = 0;
  std::int64_t watermark = 0;
  auto operator<=>(const Call&) const = default;
};

std::int64_t millis(Timestamp time) { return time.time_since_epoch().count(); }

/// Each record sets a timer: in the past, at its own time, or later.
std::int64_t timer_of(int value, std::int64_t time) { return time + (value % 9) - 3; }

class Trace final : public KeyedCoProcessFunction<int, Event, Event, Call> {
 public:
  void process_element1(Event event, Context& context, Collector<Call>& out) override {
    const std::int64_t time = millis(out.timestamp());
    out.collect({event.key, event.value, time, millis(context.current_watermark())});
    context.timer_service().register_event_time_timer(at(timer_of(event.value, time)));
  }
  void process_element2(Event event, Context& context, Collector<Call>& out) override {
    process_element1(event, context, out);
  }
  void on_timer(Timestamp time, Context& context, Collector<Call>& out) override {
    out.collect({context.current_key(), -1, millis(time), millis(context.current_watermark())});
  }
};

using Stream = std::vector<Timed<Event>>;

/// What Trace gives for these streams, whose index settles ties, by key.
std::vector<Call> model(const std::vector<Stream>& streams) {
  auto all = streams | std::views::join | std::ranges::to<Stream>();
  std::ranges::stable_sort(all, {}, &Timed<Event>::timestamp);
  std::vector<Call> calls;
  std::set<std::pair<std::int64_t, int>> timers;
  std::int64_t watermark = millis(no_timestamp);
  const auto fire_before = [&](std::int64_t limit) {
    while (!timers.empty() && timers.begin()->first < limit) {
      const auto [time, key] = timers.extract(timers.begin()).value();
      watermark = std::max(watermark, time);
      calls.push_back({key, -1, time, watermark});
    }
  };
  for (const auto& [event, timestamp] : all) {
    const std::int64_t time = millis(timestamp);
    fire_before(time);
    watermark = time - 1;
    calls.push_back({event.key, event.value, time, watermark});
    timers.emplace(timer_of(event.value, time), event.key);
  }
  fire_before(millis(end_of_time));
  std::ranges::stable_sort(calls, {}, &Call::key);
  return calls;
}

/// Feeds one input in batches of any size, with any watermarks that make no record late.
struct Feeder {
  void step(Dice& dice) {
    const auto count = std::min<std::size_t>(dice(1, dice(0, 1) == 0 ? 3 : 60), rest.size());
    input.push_all(rest.first(count));
    rest = rest.subspan(count);
    if (rest.empty() || dice(0, 2) == 0) return;
    const auto earliest = std::ranges::min(rest, {}, &Timed<Event>::timestamp).timestamp;
    input.watermark(earliest - Duration(dice(1, 10)));
  }

  testing::Input<Event> input;
  std::span<const Timed<Event>> rest;
};

TEST_CASE("any arrival on time gives the calls of a sequential model, across restores") {
  const unsigned seed = GENERATE(range(0U, 24U));
  CAPTURE(seed);
  Dice dice(seed);
  const bool spill = seed % 2 == 0;
  Harness job({.parallelism = dice(1, 3), .spill = spill, .rocksdb = seed == 0, .seed = seed});

  const int disorder = seed % 3 == 0 ? 200 : 10;
  std::vector<Stream> streams(3);
  std::vector<Feeder> feeders;
  for (int value = 0; Stream& stream : streams) {
    for (int i = 0; i < 150; ++i) {
      stream.push_back({{dice(0, 5), value += dice(1, 5)}, at((i / 2) - 40 + dice(0, disorder))});
    }
    feeders.push_back({job.input<Event>(), stream});
  }
  const auto out =
      job.output(feeders[0]
                     .input.stream()
                     .connect(feeders[1].input.stream().union_with(feeders[2].input.stream()))
                     .key_by(&Event::key, &Event::key)
                     .in_event_time_order()
                     .process(Trace()));

  std::vector<Call> calls;
  while (!std::ranges::all_of(feeders, [](const Feeder& feeder) { return feeder.rest.empty(); })) {
    feeders[dice(0, 2)].step(dice);
    if (dice(0, 9) > 0) continue;
    const auto snapshot = job.snapshot();
    if (dice(0, 2) == 0) continue;
    calls.append_range(out.take());
    // What happens between the checkpoint and the crash is done again.
    for (Feeder lost : feeders) lost.step(dice);
    out.take();
    job.restore(snapshot, dice(1, 4));
  }
  for (const Feeder& feeder : feeders) feeder.input.watermark(at(1000));
  calls.append_range(out.take());

  std::ranges::stable_sort(calls, {}, &Call::key);
  CHECK(calls == model(streams));
  CHECK(job.counter("numLateRecordsDropped") == 0);
  CHECK((job.counter(spilled) > 0) == spill);
}

TEST_CASE("an order uses the rate of its time, whichever arrives first") {
  std::array arrivals{0, 1, 2};
  do {
    Harness job;
    const auto rates = job.input<Event>("rates");
    const auto orders = job.input<Event>("orders");
    const auto out = job.output(rates.stream()
                                    .connect(orders.stream())
                                    .in_event_time_order()
                                    .key_by(&Event::key, &Event::key)
                                    .process(Enrich()));
    for (const int which : arrivals) {
      if (which == 0) rates.push({1, 2}, at(10));
      if (which == 1) orders.push({1, 77}, at(15));
      if (which == 2) rates.push({1, 3}, at(20));
    }
    rates.watermark(at(20));
    orders.watermark(at(14));
    CHECK(out.size() == 0);
    orders.watermark(at(15));
    CHECK(out.take() == std::vector<Event>{{77, 2}});
    CHECK(out.watermark() == at(15));
  } while (std::ranges::next_permutation(arrivals).found);
}

TEST_CASE("a union keeps each input's order and duplicates, and in time order settles ties") {
  Harness job;
  const auto a = job.input<int>("a");
  const auto b = job.input<int>("b");
  const auto both = a.stream().union_with(b.stream(), a.stream());
  const auto plain = job.output(both);
  const auto ordered = job.output(both.in_event_time_order().map([](int value) { return value; }));
  b.push_all({{4, at(5)}, {5, at(-1)}});
  a.push_all({{1, at(5)}, {2, at(5)}, {3, at(0)}});
  a.end();
  b.end();
  CHECK(plain.take() == Ints{4, 5, 1, 2, 3, 1, 2, 3});
  CHECK(ordered.take() == Ints{5, 3, 3, 1, 2, 4, 1, 2});
}

TEST_CASE("ties go by producer, and a rescale lets no record overtake another of its path") {
  Harness job({.parallelism = 3});
  const auto in = job.input<int>();
  const auto same = [](int value) { return value; };
  const auto last_first = [](int value, int subtasks) { return subtasks - 1 - (value % subtasks); };
  const auto out = job.output(in.stream()
                                  .partition_custom(last_first, same)
                                  .map(same)
                                  .global()
                                  .in_event_time_order()
                                  .map(same));
  for (const int value : {0, 1, 2, 3}) in.push(value, at(7));
  job.restore(job.snapshot(), 2);
  for (const int value : {4, 5}) in.push(value, at(7));
  in.end();
  CHECK(out.take() == Ints{2, 1, 0, 3, 5, 4});
}

TEST_CASE("late records are counted, or go to their input's side output") {
  Harness job;
  const auto a = job.input<int>("a");
  const auto b = job.input<int>("b");
  const OutputTag<int> first("first");
  const OutputTag<int> unread("unread");
  const auto merged = as_delivered(
      a.stream().connect(b.stream()).in_event_time_order().side_output_late_data(first, unread));
  const auto out = job.output(merged);
  const auto late = job.output(merged.get_side_output(first));
  a.watermark(at(10));
  b.watermark(at(10));
  job.restore(job.snapshot());
  a.push_all({{1, at(11)}, {2, at(10)}, {3, at(-4)}});
  b.push(4, at(9));
  a.end();
  b.end();
  CHECK(out.take() == Ints{1});
  CHECK(late.take_timed() == std::vector<Timed<int>>{{2, at(10)}, {3, at(-4)}});
  CHECK(job.counter("numLateRecordsDiverted") == 2);
  CHECK(job.counter("numLateRecordsDropped") == 1);
}

TEST_CASE("a timer that repeats sees the end of time after the last record") {
  Harness job;
  const auto in = job.input<Event>();
  const auto out = job.output(
      in.stream()
          .in_event_time_order()
          .key_by(&Event::key)
          .process(
              [](Event, KeyedContext<int>& context, Collector<int>& out) {
                context.timer_service().register_event_time_timer(out.timestamp() + 10ms);
              },
              [](Timestamp time, KeyedContext<int>& context, Collector<int>& out) {
                out.collect(static_cast<int>(millis(time)));
                if (context.current_watermark() == end_of_time) return;
                context.timer_service().register_event_time_timer(time + 10ms);
              }));
  in.push_all({{{}, at(30)}, {{}, at(0)}});
  in.end();
  CHECK(out.take() == Ints{10, 20, 30, 40});
}

TEST_CASE("waiting rows follow their partitioning to another parallelism") {
  Harness job({.parallelism = 3, .spill = GENERATE(false, true)});
  const auto in = job.input<int>();
  const auto located = [&](const DataStream<int>& stream) {
    return job.output(stream.in_event_time_order().process(
        [](int value, ProcessContext& context, Collector<Event>& out) {
          out.collect({static_cast<int>(context.subtask_index()), value});
        }));
  };
  const auto dealt = located(in.stream().rebalance());
  const auto copied = located(in.stream().broadcast());
  const auto global = located(in.stream().global());
  const auto custom = located(in.stream().partition_custom(std::modulus(), std::identity()));
  for (int value = 0; value < 10; ++value) in.push(value, at(-value));
  const int parallelism = GENERATE(2, 5);
  job.restore(job.snapshot(), parallelism);
  in.end();

  std::vector<Event> everywhere;
  std::vector<Event> first;
  std::vector<Event> by_remainder;
  for (int value = 0; value < 10; ++value) {
    for (int subtask = 0; subtask < parallelism; ++subtask) everywhere.push_back({subtask, value});
    first.push_back({0, value});
    by_remainder.push_back({value % parallelism, value});
  }
  CHECK(sorted(copied.take()) == sorted(everywhere));
  CHECK(sorted(global.take()) == first);
  CHECK(sorted(custom.take()) == sorted(by_remainder));
  CHECK(sorted(dealt.take() | std::views::transform(&Event::value) | std::ranges::to<Ints>()) ==
        Ints{0, 1, 2, 3, 4, 5, 6, 7, 8, 9});
}

struct Wider {
  std::string note;
  int key = 0;
  std::int64_t value = 0;
};

struct Textual {
  int key = 0;
  std::string value;
};

/// A job that emits the field `value` of its records.
template <class T>
struct Values {
  explicit Values(bool ordered = true)
      : out(job.output(
            (ordered ? in.stream().in_event_time_order() : in.stream()).map([](const T& row) {
              return to_text(row.value);
            }))) {}

  Harness job;
  testing::Input<T> in = job.input<T>();
  testing::Output<std::string> out;
};

TEST_CASE("waiting rows survive a change of their type, and no change loses them unseen") {
  Values<Event> before;
  before.in.push({1, 42}, at(5));
  const auto snapshot = before.job.snapshot();

  Values<Wider> wider;
  wider.job.restore(snapshot);
  wider.in.end();
  CHECK(wider.out.take() == std::vector<std::string>{"42"});
  CHECK_THROWS_WITH(Values<Textual>().job.restore(snapshot),
                    ContainsSubstring("waited for 'Map'") && ContainsSubstring("string"));
  CHECK_THROWS_WITH(Values<Event>(false).job.restore(snapshot),
                    ContainsSubstring("its input no longer waits"));

  Harness without;
  static_cast<void>(without.input<Event>());
  CHECK_THROWS_WITH(without.restore(snapshot), ContainsSubstring("state of the operator 'Map'"));
}

TEST_CASE("what cannot be put in order is refused") {
  Harness job;
  const auto a = job.input<int>("a");
  const auto b = job.input<int>("b");
  const auto both = a.stream().connect(b.stream());
  const OutputTag<int> tag("late");
  CHECK_THROWS_WITH(both.in_event_time_order().load_first(), ContainsSubstring("only one of"));
  CHECK_THROWS_WITH(both.load_first().load_second(), ContainsSubstring("only one of"));
  CHECK_THROWS_WITH(both.side_output_late_data(tag, tag), ContainsSubstring("comes after"));
  CHECK_THROWS_WITH(as_delivered(a.stream().in_event_time_order().connect(b.stream())),
                    ContainsSubstring("on the connection, or on both"));
  as_delivered(both.in_event_time_order());
  CHECK_THROWS_WITH(b.push(1), ContainsSubstring("without a timestamp on input 2"));
}

}  // namespace
}  // namespace freshet::order_test
