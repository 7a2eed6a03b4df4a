#include <map>
#include <numeric>
#include <set>

#include "tests/api/support.hpp"

namespace freshet::test {
namespace {

struct Sale {
  std::string shop;
  int amount = 0;
  auto operator<=>(const Sale&) const = default;
};

struct WithSubtask final : MapFunction<std::int64_t, std::pair<std::int64_t, unsigned>> {
  void open(RuntimeContext& context) override { subtask = context.subtask_index(); }
  std::pair<std::int64_t, unsigned> map(std::int64_t value) override { return {value, subtask}; }
  unsigned subtask = 0;
};

struct FirstOfEachKey : FilterFunction<Sale> {
  void open(RuntimeContext& context) override { seen = context.value_state<bool>("seen"); }
  bool filter(const Sale&) override {
    return !seen.modify([](bool& before) { return std::exchange(before, true); });
  }
  ValueState<bool> seen;
};

const std::vector<Sale> sales{{"a", 1}, {"b", 10}, {"a", 2}, {"b", 20}, {"a", 3}};

}  // namespace

TEST_CASE("map, flat_map and filter keep order, chained or not") {
  Environment env = make_environment(1);
  if (GENERATE(false, true)) env.disable_operator_chaining();
  const auto words = env.from_elements("to be", "or", "not to")
                         .flat_map([](const std::string& line, Collector<std::string>& out) {
                           for (const auto word : std::views::split(line, ' ')) {
                             out.collect(std::string(std::string_view(word)));
                           }
                         })
                         .filter([](const std::string& word) { return word != "or"; });
  CHECK(words.execute_and_collect() == Strings{"to", "be", "not", "to"});
  CHECK(words.map([](const std::string& word) { return word == "to"; }).execute_and_collect() ==
        std::vector{true, false, false, true});
}

TEST_CASE("a sequence gives each number once at any parallelism") {
  Environment env = make_environment(GENERATE(1, 3));
  std::vector<std::int64_t> expected(5004);
  std::ranges::iota(expected, -3);
  CHECK(sorted_records(env.from_sequence(-3, 5000)) == expected);
  constexpr auto greatest = std::numeric_limits<std::int64_t>::max();
  CHECK(sorted_records(env.from_sequence(greatest - 1, greatest)) ==
        std::vector{greatest - 1, greatest});
  CHECK(env.from_collection(std::vector<int>{}).execute_and_collect().empty());
}

TEST_CASE("a union holds every record of every stream, itself included") {
  Environment env = make_environment(GENERATE(1, 2));
  const auto low = env.from_elements(1, 2);
  CHECK(sorted_records(low.union_with(env.from_elements(3), low, env.from_elements(4))) ==
        std::vector{1, 1, 2, 2, 3, 4});
}

TEST_CASE("strings of every size arrive whole, moved or copied, at any depth of a record") {
  using Row = std::pair<Sale, std::vector<std::string>>;
  std::vector<Row> rows;
  for (int size = 0; size < 40; ++size) {
    const std::string text = std::string(size, 'x') + std::string(size % 2, '\0');
    rows.push_back({{text, size}, {text}});
  }
  Environment env = make_environment(3);
  const auto twice =
      env.from_collection(rows).rebalance().flat_map([](Row row, Collector<Row>& out) {
        out.collect(row);
        out.collect(std::move(row));
      });
  const auto arrived = twice.key_by([](const Row& row) { return row.first.shop; })
                           .map(std::identity())
                           .execute_and_collect();
  CHECK(arrived.size() == 2 * rows.size());
  for (const Row& row : rows) CHECK(std::ranges::count(arrived, row) == 2);
}

TEST_CASE("a record that is made in place has text of any size, and its other defaults") {
  using Three = std::tuple<std::string, std::string, int>;
  const std::string letters = "abcdefghijklmnopqrstuvwxyz";
  Environment env = make_environment(1);
  const auto sizes = env.from_sequence(0, 20);
  const auto made = sizes.flat_map([&](std::int64_t size, Collector<Three>& out) {
    out.emplace(std::string_view(letters).substr(0, size), "given");
  });
  std::vector<Three> expected;
  for (int size = 0; size <= 20; ++size) expected.emplace_back(letters.substr(0, size), "given", 0);
  CHECK(made.execute_and_collect() == expected);
}

TEST_CASE("reduce emits each key's running value") {
  Environment env = make_environment(GENERATE(1, 3));
  const auto totals =
      env.from_collection(sales).key_by(&Sale::shop).reduce([](const Sale& a, Sale b) {
        return Sale{std::move(b.shop), a.amount + b.amount};
      });
  CHECK(sorted_records(totals) ==
        std::vector<Sale>{{"a", 1}, {"a", 3}, {"a", 6}, {"b", 10}, {"b", 30}});
}

TEST_CASE("a class on a keyed stream has state for each key") {
  Environment env = make_environment(2);
  const auto by_shop = env.from_collection(sales).key_by(
      [](const Sale& sale) { return std::tuple(sale.shop, true); });
  CHECK(sorted_records(by_shop.filter(FirstOfEachKey())) == std::vector<Sale>{{"a", 1}, {"b", 10}});
}

TEST_CASE("each exchange puts records where it says") {
  Environment env = make_environment(3);
  const auto subtasks_of = [](const DataStream<std::int64_t>& stream) {
    std::map<std::int64_t, std::multiset<unsigned>> subtasks;
    for (const auto& [value, subtask] : stream.map(WithSubtask()).execute_and_collect()) {
      subtasks[value].insert(subtask);
    }
    return subtasks;
  };
  const auto residues = env.from_sequence(0, 299).map([](std::int64_t n) { return n % 30; });

  SECTION("forward stays in the subtask") {
    for (const auto& [value, subtasks] : subtasks_of(residues.forward())) {
      CHECK(subtasks.count(value % 3) == 10);
    }
  }
  SECTION("hash gathers equal keys and uses every subtask") {
    std::set<unsigned> used;
    for (const auto& [value, subtasks] : subtasks_of(residues.key_by(std::identity()))) {
      CHECK(subtasks.count(*subtasks.begin()) == 10);
      used.insert(*subtasks.begin());
    }
    CHECK(used.size() == 3);
  }
  SECTION("rebalance deals evenly") {
    const auto sevens = env.from_collection(std::vector<std::int64_t>(6, 7));
    CHECK(subtasks_of(sevens.rebalance())[7] == std::multiset<unsigned>{0, 0, 1, 1, 2, 2});
  }
}

TEST_CASE("a side output is a stream of its own") {
  Environment env = make_environment(1);
  const OutputTag<std::string> odd("odd");
  const auto evens =
      env.from_elements(1, 2, 3).process([&](int n, ProcessContext& context, Collector<int>& out) {
        if (n % 2 == 0) {
          out.collect(n);
        } else {
          context.output(odd, std::to_string(n));
        }
      });
  CHECK(evens.execute_and_collect() == std::vector{2});
  CHECK(evens.get_side_output(odd).execute_and_collect() == Strings{"1", "3"});
  CHECK_THROWS_WITH(evens.get_side_output(OutputTag<int>("odd")).execute_and_collect(),
                    ContainsSubstring("side output 'odd' is written and read as different types"));
}

TEST_CASE("a worker replays what once() returned in the client") {
  int calls = 0;
  const auto build = [&](Environment& env) {
    return env.from_elements(env.once([&] { return env.once([&] { return ++calls; }) + 40; }));
  };
  Environment client;
  build(client);
  Environment worker({.shipped = client.compile().shipped});
  CHECK(build(worker).execute_and_collect() == std::vector{41});
  CHECK(calls == 1);
  CHECK_THROWS_WITH(build(worker), ContainsSubstring("more often in a worker"));
}

}  // namespace freshet::test
