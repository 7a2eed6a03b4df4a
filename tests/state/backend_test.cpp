#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "freshet/api/state/handles.hpp"
#include "freshet/engine/exec/fiber.hpp"
#include "tests/state/state_rig.hpp"

namespace freshet::test {
namespace {

struct OldVisit {
  std::int32_t count;
  std::string page;
};

struct NewVisit {
  std::string page;
  std::optional<bool> added;
  std::int64_t count;

  bool operator==(const NewVisit&) const = default;
};

using Catch::Matchers::ContainsSubstring;

constexpr auto event_time = TimeDomain::event_time;

/// The managed memory that the rig's backends hold, if that is less than half.
std::size_t memory_held(StateRig& rig) {
  return rig.memory.managed_bytes() - MemoryReservation(rig.memory).limit();
}

/// Restores each subtask's operator state, calls `use(store, subtask)`, and replaces the snapshots.
template <class Use>
void run_subtasks(std::vector<proto::SubtaskSnapshot>& snapshots, std::uint32_t parallelism,
                  Use use) {
  std::vector<const proto::SubtaskSnapshot*> old;
  old.reserve(snapshots.size());
  for (const auto& snapshot : snapshots) old.push_back(&snapshot);
  std::vector<proto::SubtaskSnapshot> next(parallelism);
  for (std::uint32_t subtask = 0; subtask < parallelism; ++subtask) {
    engine::OperatorStateStore store;
    store.restore(old, subtask, parallelism);
    use(store, subtask);
    store.snapshot(next[subtask]);
  }
  snapshots = std::move(next);
}

}  // namespace

TEST_CASE("misusing a state is a clear error") {
  StateRig rig;
  const auto backend = rig.start();
  const ValueState<int> value(*backend, "value");
  const ListState<int> list(*backend, "list");
  const MapState<int, int> map(*backend, "map");

  CHECK_THROWS_WITH(value.value(), ContainsSubstring("no current key"));
  CHECK_THROWS_WITH(backend->register_timer(event_time, {}), ContainsSubstring("no current key"));
  CHECK_THROWS_WITH(ValueState<int>().value(), ContainsSubstring("before it was given a state"));
  CHECK_THROWS_WITH(ValueState<long>(*backend, "value"), ContainsSubstring("another type"));
  CHECK_THROWS_WITH(ListState<int>(*backend, "value"), ContainsSubstring("another type"));

  select_key(*backend, "a");
  list.add(1);
  map.put_all({{1, 5}, {1, 2}});
  const auto inside = ContainsSubstring("inside its own");
  CHECK_THROWS_WITH(value.modify([&](int&) { value.clear(); }), inside);
  CHECK_THROWS_WITH(list.for_each([&](int) { list.add(2); }), inside);
  CHECK_THROWS_WITH(map.for_each([&](int key, int) { map.remove(key); }), inside);
  CHECK_THROWS_WITH(map.modify(1, [&](int&) { map.put(2, 2); }), inside);

  list.for_each([&](int element) { value.update(element + map.get(element).value_or(0)); });
  CHECK(value.value_or(0) == 3);
  CHECK(map.keys() == std::vector{1});
  CHECK(map.values() == std::vector{2});
  backend->release();
  CHECK_THROWS_WITH(value.update(1), ContainsSubstring("no current key"));
}

TEST_CASE("states survive a change of type, and a run that does not declare them") {
  StateRig rig(Store::memory, GENERATE(no_memory, ample_memory));
  auto backend = rig.start();
  const OldVisit old{.count = 7, .page = "home"};
  select_key(*backend, "a");
  ValueState<OldVisit>(*backend, "value").update(old);
  ListState<OldVisit>(*backend, "list").update(std::vector(1000, old));
  MapState<int, OldVisit>(*backend, "map").put(1, old);
  auto snapshot = rig.snapshot(*backend);

  backend = rig.start({snapshot});
  select_key(*backend, "a");
  ValueState<bool>(*backend, "other").update(true);
  snapshot = rig.snapshot(*backend);

  const NewVisit migrated{.page = "home", .count = 7};
  const NewVisit fresh{.page = "cart", .added = true, .count = 1LL << 40};
  std::vector visits(1000, migrated);
  for (int run = 0; run < 2; ++run) {
    backend = rig.start();
    const ListState<NewVisit> list(*backend, "list");
    StateRig::restore(*backend, {snapshot});
    select_key(*backend, "a");
    const MapState<int, NewVisit> map(*backend, "map");
    CHECK(ValueState<NewVisit>(*backend, "value").value() == migrated);
    CHECK(list.get() == visits);
    CHECK(map.get(1) == migrated);
    CHECK(map.get(2) == (run == 0 ? std::nullopt : std::optional(fresh)));
    list.add_all(std::vector(500, fresh));
    visits.resize(visits.size() + 500, fresh);
    map.put(2, fresh);
    snapshot = rig.snapshot(*backend);
  }
}

TEST_CASE("state that cannot be read is refused") {
  StateRig rig;
  auto backend = rig.start();
  select_key(*backend, "a");
  ValueState<std::string>(*backend, "name").update("x");
  MapState<int, int>(*backend, "map").put(1, 1);
  auto snapshot = rig.snapshot(*backend);

  backend = rig.start({snapshot});
  CHECK_THROWS_WITH(ValueState<int>(*backend, "name"), ContainsSubstring("'name' was stored"));
  CHECK_THROWS_WITH(ListState<std::string>(*backend, "name"), ContainsSubstring("as value state"));
  CHECK_THROWS_WITH((MapState<long, int>(*backend, "map")), ContainsSubstring("another key type"));

  backend = rig.start();
  const ValueState<int> declared_first(*backend, "name");
  CHECK_THROWS_WITH(StateRig::restore(*backend, {snapshot}), ContainsSubstring("of 'counter'"));

  CHECK_THROWS_WITH(rig.start({{}}), ContainsSubstring("has none"));
  snapshot.set_key_type("number");
  CHECK_THROWS_WITH(rig.start({snapshot}), ContainsSubstring("another key type"));
  snapshot.set_version(2);
  CHECK_THROWS_WITH(rig.start({snapshot}), ContainsSubstring("version 2"));
}

TEST_CASE("a snapshot writes only what has changed and still exists") {
  StateRig rig(Store::rocks);
  const auto backend = rig.start();
  const ValueState<int> value(*backend, "value");
  for_keys(*backend, 100, [&](int key) { value.update(key); });
  for_keys(*backend, 100, [&](int) { value.clear(); });
  CHECK(rig.snapshot(*backend).files().empty());
  CHECK_FALSE(std::filesystem::exists(rig.dir / "local"));

  for_keys(*backend, 100, [&](int key) { value.update(key); });
  const auto first = rig.snapshot(*backend);
  const auto files = rig.storage->list("shared");
  for_keys(*backend, 200, [&](int key) { CHECK(value.has_value() == (key < 100)); });
  CHECK(rig.snapshot(*backend).SerializeAsString() == first.SerializeAsString());
  CHECK(rig.storage->list("shared") == files);
}

TEST_CASE("a failure in the background reaches the task") {
  StateRig rig(Store::rocks);
  const std::string blocked = rig.dir / GENERATE("local", "checkpoints");
  std::ofstream(blocked) << "a file where a folder belongs";
  const auto backend = rig.start();
  select_key(*backend, "a");
  ValueState<int>(*backend, "value").update(1);
  CHECK_THROWS_WITH(rig.snapshot(*backend), ContainsSubstring(blocked));
}

TEST_CASE("keys that come and go leave no memory behind") {
  StateRig rig;
  const auto backend = rig.start();
  const ValueState<std::string> value(*backend, "value");
  const ListState<std::string> list(*backend, "list");
  const MapState<std::string, std::string> map(*backend, "map");
  const std::string text(100, 'x');

  std::vector<std::size_t> held;
  for (int round = 0; round < 4; ++round) {
    for (const bool filling : {true, false}) {
      for (int key = 0; key < 600; ++key) {
        select_key(*backend, std::format("{:30} {}", round, key));
        for (int i = 0; i < (key == 0 ? 100 : 3); ++i) {
          const std::string name = text + std::to_string(i);
          filling ? value.modify([&](std::string& all) { all += text; }) : value.clear();
          filling ? list.add(text) : list.clear();
          filling ? map.put(name, text) : map.remove(name);
          if (filling) backend->register_timer(event_time, Timestamp(Duration(i)));
        }
      }
      while (!filling && backend->pop_due_timer(event_time, end_of_time)) {
      }
      if (round % 2 == 0) rig.snapshot(*backend);
    }
    backend->release();
    held.push_back(memory_held(rig));
  }
  CHECK(held.front() > 0);
  CHECK(held == std::vector(4, held.front()));
}

TEST_CASE("a cache gives memory up to others, and its keys and timers come back in order") {
  constexpr int keys = 40000;
  StateRig rig(Store::rocks, 16 << 20);
  const auto time_of = [](int key) { return Timestamp(Duration(key % 3 == 0 ? 0 : -key)); };
  int wrong = 0;
  int fired = 0;
  std::size_t left_to_others = 0;

  const auto executor = system_platform().make_executor("task");
  Fiber(*executor, [&] {
    auto backend = rig.start();
    for_keys(*backend, keys, [&](int key) {
      ValueState<int>(*backend, "value").update(key);
      backend->register_timer(event_time, time_of(key));
    });
    const MemoryReservation observer(rig.memory);
    std::array others{MemoryReservation(rig.memory), MemoryReservation(rig.memory)};
    others.front().resize(rig.memory.managed_bytes());
    backend->release();
    others.front().resize(0);
    left_to_others = observer.limit();

    others.front().resize(rig.memory.managed_bytes());
    backend = rig.start({rig.snapshot(*backend)});
    const ValueState<int> value(*backend, "value");
    for (Timestamp last = no_timestamp; const auto time = backend->pop_due_timer(event_time, {});) {
      wrong += static_cast<int>(*time < last || *time != time_of(value.value_or(1)));
      last = *time;
      if (++fired % 100 == 0) backend->release();
    }
    for_keys(*backend, keys, [&](int key) { wrong += static_cast<int>(value.value() != key); });
  }).join();

  CHECK(left_to_others >= rig.memory.managed_bytes() / 4 * 3);
  CHECK(fired == keys);
  CHECK(wrong == 0);
}

TEST_CASE("a timer that is set and deleted again and again fires once and takes no more memory") {
  StateRig rig;
  const auto backend = rig.start();
  select_key(*backend, "a");
  for (int i = 0; i < 1000000; ++i) {
    backend->delete_timer(event_time, {});
    backend->register_timer(event_time, {});
  }
  backend->release();
  CHECK(memory_held(rig) < 1 << 20);
  CHECK(backend->pop_due_timer(event_time, {}) == Timestamp());
  CHECK_FALSE(backend->pop_due_timer(event_time, end_of_time));
}

TEST_CASE("union and broadcast lists come back whole, also after a run that ignores them") {
  using engine::Redistribution;
  std::mt19937 random(GENERATE(range(0U, 20U)));
  std::vector<proto::SubtaskSnapshot> snapshots;
  std::multiset<int> all;
  std::vector<std::vector<int>> copies(1);
  for (int next = 0, version = 0; version < 8; ++version) {
    const std::uint32_t parallelism = 1 + (random() % 4);
    const bool declares = random() % 3 > 0;
    const auto old_all = declares ? std::exchange(all, {}) : all;
    const auto old_copies = std::exchange(copies, {});
    run_subtasks(snapshots, parallelism, [&](auto& store, std::uint32_t subtask) {
      std::vector<int>& expected = copies.emplace_back(old_copies[subtask % old_copies.size()]);
      if (!declares) return;
      const OperatorListState<int> united(store, "union", Redistribution::union_all);
      const OperatorListState<int> copied(store, "broadcast", Redistribution::broadcast);
      CHECK_THROWS_AS(OperatorListState<int>(store, "union"), Error);
      CHECK(std::multiset(united.begin(), united.end()) == old_all);
      CHECK(copied.get() == expected);
      united.update({next++, next++});
      all.insert_range(united.get());
      copied.add(expected.emplace_back(next++));
    });
  }
}

TEST_CASE("operator state keeps its place, or is dealt out evenly") {
  using Lists = std::vector<std::vector<std::int64_t>>;
  std::vector<proto::SubtaskSnapshot> snapshots;
  const auto run = [&](std::uint32_t parallelism, auto use) {
    run_subtasks(snapshots, parallelism, use);
  };
  const auto read = [&](std::uint32_t parallelism) {
    Lists lists;
    run(parallelism, [&](auto& store, std::uint32_t) {
      CHECK_THROWS_AS(OperatorListState<std::string>(store, "splits"), Error);
      lists.push_back(OperatorListState<std::int64_t>(store, "splits").get());
      CHECK_THROWS_AS(OperatorListState<std::int32_t>(store, "splits"), Error);
    });
    return lists;
  };

  run(2, [](auto& store, std::uint32_t subtask) {
    const OperatorListState<std::int32_t> splits(store, "splits");
    splits.update({subtask == 0 ? 1 : 5});
    if (subtask == 0) OperatorListState<std::int32_t>(store, "splits").add_all({2, 3, 4});
  });
  // One subtask widens its elements, and the other carries its own along undeclared.
  run(2, [](auto& store, std::uint32_t subtask) {
    if (subtask == 1) OperatorListState<std::int64_t>(store, "splits").add(6);
  });
  run(1, [](auto&, std::uint32_t) {});
  CHECK(read(4) == Lists{{1, 5}, {2, 6}, {3}, {4}});
  CHECK(read(4) == Lists{{1, 5}, {2, 6}, {3}, {4}});
  CHECK(read(2) == Lists{{1, 2, 3}, {5, 6, 4}});
}

TEST_CASE("every way of filling a key column gives the same keys and the stable hash") {
  std::mt19937 random(1);
  for (std::size_t size = 0; size < 40; ++size) {
    // What a longer string left in the buffer is no part of the key.
    std::string key(random() % 2 == 0 ? 15 : 50, '?');
    key.resize(size);
    std::ranges::generate(key, [&] { return static_cast<char>(random()); });
    engine::KeyColumn keys;
    keys.reset(1);
    keys.set_string(0, key);
    keys.push_back(key);
    CHECK(keys[0] == key);
    CHECK((!keys.packed(0).is_short() || keys.packed(0) == keys.packed(1)));
    keys.seal();
    CHECK(keys.hashes()[0] == engine::key_hash(key));
    CHECK(keys.hashes()[1] == engine::key_hash(key));
  }
}

TEST_CASE("a run is sorted however long its keys agree") {
  std::mt19937 random(GENERATE(range(0U, 5U)));
  std::set<std::string> keys;
  engine::WriteRun run;
  while (keys.size() < 2000) {
    std::string key(1 + (random() % 200), '\0');
    key[random() % key.size()] = static_cast<char>(random() % 3 * 127);
    if (keys.insert(key).second) run.add({.key = key});
  }
  run.sort();
  for (std::size_t index = 0; const std::string& key : keys) REQUIRE(run[index++].key == key);
}

TEST_CASE("each key group has one owner") {
  for (const std::uint32_t parallelism : {1U, 3U, 7U, 1000U, engine::key_group_count}) {
    for (std::uint32_t subtask = 0; subtask < parallelism; subtask += 1 + (parallelism / 10)) {
      const std::uint32_t first = engine::first_key_group(subtask, parallelism);
      const std::uint32_t last = engine::first_key_group(subtask + 1, parallelism) - 1;
      CHECK(engine::subtask_of(first, parallelism) == subtask);
      CHECK(engine::subtask_of(last, parallelism) == subtask);
    }
    CHECK(engine::first_key_group(parallelism, parallelism) == engine::key_group_count);
  }
}

}  // namespace freshet::test
