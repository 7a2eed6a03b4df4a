#include <map>
#include <set>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include "tests/api/support.hpp"

namespace freshet::test {
namespace {

struct Hop {
  std::int64_t value = 0;
  std::uint32_t from = 0;
  std::uint32_t to = 0;
};

constexpr std::int64_t count = 1200;

/// The way that each of the numbers below `count` takes through an exchange.
std::vector<Hop> hops(int producers, int consumers, auto exchange) {
  Environment env = make_environment(producers);
  const DataStream<Hop> sent =
      env.from_sequence(0, count - 1)
          .process([](std::int64_t n, ProcessContext& context, Collector<Hop>& out) {
            out.collect({n, context.subtask_index()});
          });
  return exchange(sent)
      .process([](Hop hop, ProcessContext& context, Collector<Hop>& out) {
        out.collect({hop.value, hop.from, context.subtask_index()});
      })
      .set_parallelism(consumers)
      .execute_and_collect();
}

std::map<std::int64_t, int> tally(const std::vector<Hop>& all, auto part) {
  std::map<std::int64_t, int> counts;
  for (const Hop& hop : all) ++counts[std::invoke(part, hop)];
  return counts;
}

TEST_CASE("each partitioner puts records where it says, between any two parallelisms") {
  const auto parallelisms =
      GENERATE(table<int, int>({{1, 1}, {1, 3}, {2, 4}, {2, 5}, {3, 3}, {5, 2}, {3, 1}}));
  const int producers = std::get<0>(parallelisms);
  const int consumers = std::get<1>(parallelisms);
  CAPTURE(producers, consumers);
  using Stream = const DataStream<Hop>&;
  const auto each_once = [](const std::vector<Hop>& all) {
    return std::ssize(all) == count && std::ssize(tally(all, &Hop::value)) == count;
  };

  const auto rescaled = hops(producers, consumers, [](Stream s) { return s.rescale(); });
  CHECK(each_once(rescaled));
  CHECK(std::ssize(tally(rescaled, &Hop::to)) == consumers);
  CHECK(std::ssize(tally(rescaled, [](Hop hop) { return (hop.from * 10) + hop.to; })) ==
        std::max(producers, consumers));

  const auto shuffled = hops(producers, consumers, [](Stream s) { return s.shuffle(); });
  CHECK(each_once(shuffled));
  for (int to = 0; to < consumers; ++to)
    CHECK(tally(shuffled, &Hop::to)[to] > count / consumers / 2);

  const auto gathered = hops(producers, consumers, [](Stream s) { return s.global(); });
  CHECK(each_once(gathered));
  CHECK(tally(gathered, &Hop::to)[0] == count);

  const auto copied = hops(producers, consumers, [](Stream s) { return s.broadcast(); });
  CHECK(std::ssize(copied) == count * consumers);
  CHECK(tally(copied, [](Hop hop) { return (hop.value * 10) + hop.to; }).size() == copied.size());

  const auto chosen = hops(producers, consumers, [](Stream s) {
    return s.partition_custom([](std::int64_t key, int all) { return key / 7 % all; }, &Hop::value);
  });
  CHECK(each_once(chosen));
  CHECK(tally(chosen, [&](const Hop& hop) { return hop.to - (hop.value / 7 % consumers); })[0] ==
        count);
}

TEST_CASE("a partitioner that chooses no subtask is an error") {
  const int choice = GENERATE(-1, 2);
  const auto wrong = [&](const DataStream<Hop>& stream) {
    return stream.partition_custom([=](std::int64_t, int) { return choice; }, &Hop::value);
  };
  CHECK_THROWS_WITH(hops(1, 2, wrong), ContainsSubstring("but they are numbered 0 to 1"));
}

}  // namespace
}  // namespace freshet::test
