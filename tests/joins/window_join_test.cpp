#include <array>
#include <cstddef>
#include <map>
#include <ranges>
#include <utility>

#include "tests/joins/support.hpp"

namespace freshet::test {
namespace {

using Ids = std::vector<int>;
using Pair = std::pair<int, int>;
using Group = std::pair<Ids, Ids>;
using Either = TaggedUnion<Event, Event>;

Ids ids_of(const Iterable<Event>& events) {
  Ids ids;
  for (const Event& event : events) ids.push_back(event.id);
  CHECK(ids.size() == events.size());
  return ids;
}

class MakeGroup : public CoGroupFunction<Event, Event, Group> {
 public:
  void co_group(const Iterable<Event>& left, const Iterable<Event>& right,
                Collector<Group>& out) override {
    out.collect({ids_of(left), ids_of(right)});
  }
};

/// Sliding event-time windows with allowed lateness, by brute force.
class Model {
 public:
  Model(int size, int slide, int lateness) : size_(size), slide_(slide), lateness_(lateness) {}

  void push(std::size_t side, const Event& event, int time) {
    bool taken = false;
    for (int last = time; last < time + size_; ++last) {
      if ((last + 1 - size_) % slide_ != 0 || last + lateness_ <= watermark_) continue;
      taken = true;
      Group& group = windows_[{last, event.key}];
      (side == 0 ? group.first : group.second).push_back(event.id);
      if (last <= watermark_) fire(last, group);
    }
    if (taken) return;
    late.push_back(side == 0 ? Either(std::in_place_index<0>, event)
                             : Either(std::in_place_index<1>, event));
  }

  void watermark(int time) {
    for (const auto& [window, group] : windows_) {
      if (watermark_ < window.first && window.first <= time) fire(window.first, group);
    }
    watermark_ = time;
  }

  std::vector<Timed<Pair>> pairs;
  std::vector<Timed<Group>> groups;
  std::vector<Either> late;

 private:
  void fire(int last, const Group& group) {
    groups.push_back({group, at(last)});
    for (const int left : group.first) {
      for (const int right : group.second) pairs.push_back({{left, right}, at(last)});
    }
  }

  int size_;
  int slide_;
  int lateness_;
  int watermark_ = -1000;
  /// By last timestamp and key.
  std::map<Pair, Group> windows_;
};

TEST_CASE("a window join and a co-group agree with a model, across a restore and on disk") {
  const int seed = GENERATE(range(0, 40));
  Random random(seed);
  const int slide = random.between(1, 6);
  const int size = slide + (random.one_in(2) ? 0 : random.between(1, 8));
  const int lateness = random.one_in(2) ? 0 : random.between(1, 6);
  const bool spill = seed % 4 != 0;
  CAPTURE(seed, size, slide, lateness);

  Harness job({.parallelism = random.between(1, 3), .spill = spill});
  const std::array in{job.input<Event>("left"), job.input<Event>("right")};
  const auto windowed = [&](const auto& streams) {
    return streams.where(&Event::key)
        .equal_to([](const Event& event) { return event.key; })
        .window(SlidingEventTimeWindows::of(Duration(size), Duration(slide)))
        .allowed_lateness(Duration(lateness));
  };
  const OutputTag<Either> late_tag("late");
  const auto joined =
      windowed(in[0].stream().join(in[1].stream()))
          .side_output_late_data(late_tag)
          .apply([](const Event& left, const Event& right) { return Pair(left.id, right.id); });
  const auto pairs = job.output(joined);
  const auto late = job.output(joined.get_side_output(late_tag));
  const auto groups =
      job.output(windowed(in[0].stream().co_group(in[1].stream())).apply(MakeGroup()));

  Model model(size, slide, lateness);
  const auto compare = [&] {
    REQUIRE(sorted(pairs.take_timed()) == sorted(std::exchange(model.pairs, {})));
    REQUIRE(sorted(groups.take_timed()) == sorted(std::exchange(model.groups, {})));
    REQUIRE(late.take() == std::exchange(model.late, {}));
  };
  const int crash_at = random.between(0, 119);
  for (int step = 0, watermark = -40; step < 120; ++step) {
    if (step == crash_at)
      crash_and_restore(job, random, [&] { in[0].push({.key = 1}, at(watermark + 1)); });
    if (random.one_in(6)) {
      watermark += random.between(1, 7);
      for (const auto& input : in) input.watermark(at(watermark));
      model.watermark(watermark);
    } else {
      const std::size_t side = random.between(0, 1);
      const Event event{.key = random.between(1, 3), .id = step};
      const int time = watermark + random.between(-12, 12);
      in[side].push(event, at(time));
      model.push(side, event, time);
    }
    compare();
  }
  for (const auto& input : in) input.end();
  model.watermark(1000);
  compare();
  if (spill) CHECK(job.spilled_keys() > 0);
}

/// Numbers its results, from where open() says.
class NumberPairs : public JoinFunction<int, std::string, std::string> {
 public:
  void open(RuntimeContext&) override { next_ = 1; }
  std::string join(const int& left, const std::string& right) override {
    return std::format("{}: {}{}", next_++, left, right);
  }

 private:
  int next_ = 0;
};

class Repeat : public FlatJoinFunction<int, std::string, std::string> {
 public:
  void join(const int& left, const std::string& right, Collector<std::string>& out) override {
    for (int i = 0; i < left; ++i) out.collect(right);
  }
};

TEST_CASE("a window join takes each form of function, and a trigger and an evictor") {
  using Words = std::vector<std::string>;
  Harness job;
  const auto numbers = job.input<int>("numbers");
  const auto words = job.input<std::string>("words");
  const auto last_four = numbers.stream()
                             .join(words.stream())
                             .where([](int) { return "all"; })
                             .equal_to([](const std::string&) { return std::string("all"); })
                             .window(GlobalWindows::create())
                             .trigger(CountTrigger::of(5))
                             .evictor(CountEvictor::of(4));
  const auto numbered = job.output(last_four.apply(NumberPairs()));
  const auto repeated = job.output(last_four.apply(Repeat()));
  const auto even = job.output(
      last_four.apply([](int left, const std::string& right, Collector<std::string>& out) {
        if (left % 2 == 0) out.collect(right);
      }));

  words.push_all(Words{"evicted", "a"});
  numbers.push_all(std::vector{1, 2});
  words.push("b");
  CHECK(numbered.take() == Words{"1: 1a", "2: 1b", "3: 2a", "4: 2b"});
  CHECK(repeated.take() == Words{"a", "b", "a", "a", "b", "b"});
  CHECK(even.take() == Words{"a", "b"});
}

TEST_CASE("a co-group may read sides of many megabytes in any way") {
  constexpr int count = 120;
  Harness job({.spill = true});
  const std::array in{job.input<Event>("left"), job.input<Event>("right")};
  const auto out = job.output(in[0]
                                  .stream()
                                  .co_group(in[1].stream())
                                  .where(&Event::key)
                                  .equal_to(&Event::key)
                                  .window(EventTimeSessionWindows::with_gap(5ms))
                                  .apply([](const Iterable<Event>& left,
                                            const Iterable<Event>& right, Collector<Ids>& out) {
                                    for (const Event& event : left) {
                                      if (event.id == count / 2) out.collect(ids_of(left));
                                    }
                                    out.collect(ids_of(right));
                                    out.collect(ids_of(right));
                                  }));
  for (int id = 0; id < count; ++id) {
    for (const auto& input : in)
      input.push({.id = id, .padding = std::string(100'000, 'x')}, at(id));
  }
  for (const auto& input : in) input.end();
  CHECK(out.take() == std::vector(3, std::views::iota(0, count) | std::ranges::to<Ids>()));
}

}  // namespace
}  // namespace freshet::test
