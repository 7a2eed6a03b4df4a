#include <map>

#include "tests/order/support.hpp"

namespace freshet::order_test {
namespace {

TEST_CASE("the other input and event time wait until one has loaded, and only once") {
  Harness job;
  const auto facts = job.input<int>("facts");
  const auto table = job.input<int>("table");
  const auto out = job.output(as_delivered(facts.stream().connect(table.stream()).load_second()));
  facts.push_all({{1, at(9)}, {2, at(3)}});
  table.push(10);
  facts.watermark(at(20));
  table.watermark(at(30));
  CHECK(out.take() == Ints{10});
  CHECK(out.watermark() == no_timestamp);
  CHECK(job.gauge(waiting) == 2);

  table.caught_up();
  CHECK(out.take_timed() == std::vector<Timed<int>>{{1, at(9)}, {2, at(3)}});
  CHECK(out.watermark() == at(20));

  job.restore(job.snapshot(), 2);
  facts.push(3);
  CHECK(out.take() == Ints{3});
}

TEST_CASE("waiting records keep their order and miss nothing, across restores") {
  const unsigned seed = GENERATE(range(0U, 12U));
  CAPTURE(seed);
  Dice dice(seed);
  const bool spill = seed % 2 == 0;
  Harness job({.parallelism = dice(1, 3), .spill = spill, .seed = seed});
  const auto table = job.input<Event>("table");
  const auto facts = job.input<Event>("facts");
  const auto out = job.output(table.stream()
                                  .connect(facts.stream())
                                  .key_by(&Event::key, &Event::key)
                                  .load_first()
                                  .process(Enrich()));

  // Each key's value is the key, so that a result names it.
  constexpr int keys = 8;
  std::vector<Event> expected;
  for (int loaded = 0, number = 0; loaded < 2 * keys;) {
    std::vector<Timed<Event>> batch;
    for (int count = dice(1, 20); count > 0; --count) {
      batch.push_back({{dice(0, keys - 1), number}, at(dice(-50, 50))});
      expected.push_back({number++, batch.back().value.key});
    }
    facts.push_all(batch);
    if (dice(0, 5) == 0) job.restore(job.snapshot(), dice(1, 4));
    if (dice(0, 1) == 0) continue;
    if (loaded < keys) table.push({loaded, loaded});
    if (loaded++ == keys) seed % 3 == 0 ? table.end() : table.caught_up();
  }

  std::vector<Event> results = out.take();
  std::ranges::stable_sort(results, {}, &Event::value);
  std::ranges::stable_sort(expected, {}, &Event::value);
  CHECK(results == expected);
  CHECK((job.counter(spilled) > 0) == spill);
}

TEST_CASE("an operator passes on that it has caught up only behind the records that waited") {
  Harness job;
  const auto a = job.input<int>("a");
  const auto b = job.input<int>("b");
  const auto c = job.input<int>("c");
  const auto inner = as_delivered(a.stream().connect(b.stream()).load_first());
  const auto out = job.output(as_delivered(inner.connect(c.stream()).load_first()));
  c.push(-1);
  b.push_all(std::views::iota(0, 5000));
  b.caught_up();
  a.caught_up();
  const Ints all = out.take();
  REQUIRE(all.size() == 5001);
  CHECK(all.back() == -1);
}

/// The names of the operators that each paused source waits for.
using Pauses = std::map<std::string, std::string>;

Pauses pauses_of(const DataStream<int>& part_of_job) {
  const engine::JobGraph graph = engine::compile(*part_of_job.node().graph);
  Pauses pauses;
  for (const engine::OperatorNode& node : graph.operators) {
    for (const engine::OperatorId id : node.released_by)
      pauses[node.name] += graph.operators[id].name;
  }
  return pauses;
}

TEST_CASE("a source pauses only if nothing else needs its records") {
  Harness job({.parallelism = 2});
  const auto source = [&](const char* name) { return job.env().from_elements(1, 2, 3).name(name); };
  const auto load = [](const DataStream<int>& first, const DataStream<int>& then,
                       const char* name) {
    return as_delivered(first.connect(then).load_first()).name(name);
  };
  const auto a = source("a");
  const auto b = source("b");
  const auto x = load(a, b, "x");
  Pauses expected;
  SECTION("through two operators") {
    load(source("c"), x, "y");
    expected = {{"b", "xy"}};
  }
  SECTION("with a reader that does not wait") {
    b.sink_to([](int) {});
  }
  SECTION("with each waiting for the other") { load(b, a, "y"); }
  SECTION("with a loading input behind its own") { load(x, b, "y"); }
  SECTION("with a stream connected with itself") { load(b, b, "y"); }
  CHECK(pauses_of(x) == expected);
  CHECK(job.finished());
}

}  // namespace
}  // namespace freshet::order_test
