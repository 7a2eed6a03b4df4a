// Random work on keyed state, beside plain containers that say what it must hold.

#include <algorithm>
#include <array>
#include <format>
#include <map>
#include <optional>
#include <random>
#include <ranges>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include "freshet/api/state/handles.hpp"
#include "tests/state/state_rig.hpp"

namespace freshet::test {
namespace {

using engine::KeyedBackend;

constexpr std::array domains{TimeDomain::event_time, TimeDomain::processing_time};

struct KeyModel {
  std::optional<std::string> value;
  std::vector<std::string> list;
  /// Single bytes, whose encodings are in their own order.
  std::map<std::uint8_t, std::int64_t> map;
};

struct Model {
  std::map<std::string, KeyModel> keys;
  std::array<std::set<std::pair<Timestamp, std::string>>, 2> timers;
};

struct Shape {
  Store store;
  std::size_t memory;
  std::uint32_t keys;
  std::uint32_t batch;
  int steps;
};

class Trial {
 public:
  Trial(const Shape& shape, std::uint32_t seed)
      : shape_(shape), rig_(shape.store, shape.memory), random_(seed) {
    restart();
  }

  void run() {
    for (int step = 0; step < shape_.steps; ++step) {
      const std::uint32_t choice = below(20);
      if (choice < 12) {
        process_batch();
      } else if (choice < 13) {
        sweep();
      } else if (choice < 16) {
        fire_timers(domains.at(below(2)), any_time(), below(shape_.batch));
      } else if (choice < 19) {
        checkpoint();
      } else {
        restart();
      }
    }
    checkpoint();
    restart();
    for (const auto domain : domains) fire_timers(domain, end_of_time, ~0U);
    visit(all_keys(), [&](KeyedBackend& backend, const std::string& key) {
      check_value(backend, model_.keys[key]);
      check_list(backend, model_.keys[key]);
      check_map(backend, model_.keys[key]);
    });
  }

 private:
  std::uint32_t below(std::uint32_t bound) { return random_() % bound; }
  std::string any_text() { return std::format("{:>{}}", below(1000), 1 + below(200)); }

  Timestamp any_time() {
    if (below(50) == 0) return below(2) == 0 ? Timestamp::min() : end_of_time;
    return Timestamp(Duration(static_cast<std::int64_t>(below(12)) - 6));
  }

  /// Keys are empty, short or long, and some are prefixes of others.
  static std::string key_named(std::uint32_t number) {
    return number == 0 ? ""
                       : std::to_string(number / 3).append(std::size_t{11} * (number % 3), '\xff');
  }

  [[nodiscard]] std::vector<std::string> all_keys() const {
    std::vector<std::string> keys;
    keys.reserve(model_.keys.size());
    for (const auto& [key, held] : model_.keys) keys.push_back(key);
    return keys;
  }

  [[nodiscard]] std::uint32_t owner_of(std::string_view key) const {
    return engine::subtask_of(engine::key_group_of(engine::key_hash(key)), backends_.size());
  }

  template <class Function>
  void visit(const std::vector<std::string>& keys, Function function) {
    for (std::uint32_t subtask = 0; subtask < backends_.size(); ++subtask) {
      KeyedBackend& backend = *backends_[subtask];
      engine::KeyColumn column;
      for (const std::string& key : keys) {
        if (owner_of(key) == subtask) column.push_back(key);
      }
      column.seal();
      const auto slots = backend.resolve(column);
      for (std::size_t row = 0; row < slots.size(); ++row) {
        backend.select(slots[row]);
        REQUIRE(backend.current_key() == column[row]);
        function(backend, std::string(column[row]));
      }
      backend.release();
    }
  }

  void process_batch() {
    std::vector<std::string> keys(below(shape_.batch));
    // A few hot keys grow lists of many chunks, and maps too large to be read whole.
    for (std::string& key : keys) key = key_named(below(below(8) == 0 ? 4 : shape_.keys));
    visit(keys, [&](KeyedBackend& backend, const std::string& key) { act(backend, key); });
  }

  /// Every key that holds something is met once, though the visits change and spill them.
  void sweep() {
    std::multiset<std::string> visited;
    std::set<std::string> expected;
    for (const auto& [key, held] : model_.keys) {
      if (held.value || !held.list.empty() || !held.map.empty()) expected.insert(key);
    }
    for (const auto& timers : model_.timers) expected.insert_range(timers | std::views::values);
    for (const auto& backend : backends_) {
      backend->for_each_key([&] { act(*backend, *visited.emplace(backend->current_key())); });
    }
    REQUIRE(std::ranges::equal(visited, expected));
  }

  /// States are declared on use, so after a restart some are declared late and some never.
  void act(KeyedBackend& backend, const std::string& key) {
    const std::uint32_t choice = below(4);
    if (choice == idle_state_) return;
    if (choice == 0) change_value(backend, model_.keys[key]);
    if (choice == 1) change_list(backend, model_.keys[key]);
    if (choice == 2) change_map(backend, model_.keys[key]);
    if (choice == 3) change_timer(backend, key);
  }

  static void check_value(KeyedBackend& backend, const KeyModel& model) {
    REQUIRE(ValueState<std::string>(backend, "value").value() == model.value);
  }

  void change_value(KeyedBackend& backend, KeyModel& model) {
    check_value(backend, model);
    const ValueState<std::string> state(backend, "value");
    const std::uint32_t choice = below(3);
    if (choice == 0) {
      state.update(model.value.emplace(any_text()));
    } else if (choice == 1) {
      state.modify([](std::string& text) { text += '!'; });
      model.value = model.value.value_or("") + '!';
    } else {
      state.clear();
      model.value.reset();
    }
  }

  static void check_list(KeyedBackend& backend, const KeyModel& model) {
    const ListState<std::string> state(backend, "list");
    REQUIRE(state.is_empty() == model.list.empty());
    REQUIRE(state.get() == model.list);
  }

  void change_list(KeyedBackend& backend, KeyModel& model) {
    const ListState<std::string> state(backend, "list");
    std::vector<std::string> some(below(below(20) == 0 ? 100 : 3));
    for (std::string& element : some) element = any_text();
    const std::uint32_t choice = below(10);
    if (choice < 6) {
      state.add_all(some);
      model.list.append_range(some);
    } else if (choice < 9) {
      check_list(backend, model);
    } else {
      state.update(some);
      model.list = some;
    }
  }

  static void check_map(KeyedBackend& backend, const KeyModel& model) {
    const MapState<std::uint8_t, std::int64_t> state(backend, "map");
    REQUIRE(state.size() == model.map.size());
    REQUIRE(state.entries() == decltype(state.entries())(model.map.begin(), model.map.end()));
  }

  void change_map(KeyedBackend& backend, KeyModel& model) {
    const MapState<std::uint8_t, std::int64_t> state(backend, "map");
    const auto any_key = [&] { return static_cast<std::uint8_t>(below(below(2) == 0 ? 3 : 256)); };
    const std::uint8_t key = any_key();
    const std::uint32_t choice = below(20);
    if (choice < 4) {
      state.put(key, model.map[key] = below(100));
    } else if (choice < 7) {
      REQUIRE(state.modify(key, [](std::int64_t& count) { return ++count; }) == ++model.map[key]);
    } else if (choice < 12) {
      state.remove(key);
      model.map.erase(key);
    } else if (choice < 15) {
      REQUIRE(state.get(key) ==
              (model.map.contains(key) ? std::optional(model.map[key]) : std::nullopt));
    } else if (choice < 17) {
      check_map(backend, model);
    } else if (choice == 17) {
      read_inside_for_each(backend, model, any_key());
    } else if (choice == 18) {
      for (int i = 0; i < 200; ++i) {
        const std::uint8_t added = any_key();
        state.put(added, model.map[added] = i);
      }
    } else {
      state.clear();
      model.map.clear();
    }
  }

  /// Reading caches entries, and changing another state may save the map, in mid-iteration.
  void read_inside_for_each(KeyedBackend& backend, KeyModel& model, std::uint8_t stride) {
    const MapState<std::uint8_t, std::int64_t> state(backend, "map");
    std::vector<std::pair<const std::uint8_t, std::int64_t>> seen;
    state.for_each([&](std::uint8_t key, std::int64_t value) {
      seen.emplace_back(key, value);
      const auto other = static_cast<std::uint8_t>(key + stride);
      REQUIRE(state.contains(other) == model.map.contains(other));
      if (below(40) == 0) change_value(backend, model);
    });
    REQUIRE(std::ranges::equal(seen, model.map));
  }

  void change_timer(KeyedBackend& backend, const std::string& key) {
    const std::uint32_t domain = below(2);
    const Timestamp time = any_time();
    if (below(3) > 0) {
      backend.register_timer(domains.at(domain), time);
      model_.timers.at(domain).emplace(time, key);
    } else {
      backend.delete_timer(domains.at(domain), time);
      model_.timers.at(domain).erase({time, key});
    }
  }

  [[nodiscard]] std::optional<Timestamp> first_timer(TimeDomain domain,
                                                     std::uint32_t subtask) const {
    for (const auto& [time, key] : model_.timers.at(std::to_underlying(domain))) {
      if (owner_of(key) == subtask) return time;
    }
    return std::nullopt;
  }

  /// Returns whether one was due.
  bool fire_timer(std::uint32_t subtask, TimeDomain domain, Timestamp limit) {
    KeyedBackend& backend = *backends_[subtask];
    const std::optional<Timestamp> first = first_timer(domain, subtask);
    REQUIRE(backend.earliest_timer(domain) <= first.value_or(end_of_time));
    const std::optional<Timestamp> fired = backend.pop_due_timer(domain, limit);
    REQUIRE(fired == (first <= limit ? first : std::nullopt));
    if (!fired) {
      REQUIRE((limit == end_of_time || backend.earliest_timer(domain) > limit));
      return false;
    }
    const std::string key(backend.current_key());
    REQUIRE(model_.timers.at(std::to_underlying(domain)).erase({*fired, key}) == 1);
    act(backend, key);
    return true;
  }

  void fire_timers(TimeDomain domain, Timestamp limit, std::uint32_t most) {
    for (std::uint32_t subtask = 0; subtask < backends_.size(); ++subtask) {
      for (std::uint32_t i = 0; i < most && fire_timer(subtask, domain, limit); ++i) {
        if (below(50) == 0) backends_[subtask]->release();
      }
      backends_[subtask]->release();
    }
  }

  /// Work goes on during the snapshot, and must stay out of it.
  void checkpoint() {
    checkpointed_ = model_;
    for (const auto& backend : backends_) backend->begin_snapshot();
    for (std::uint32_t rounds = below(4); rounds > 0; --rounds) {
      below(8) == 0 ? sweep() : process_batch();
      fire_timers(domains.at(below(2)), any_time(), below(10));
      if (below(3) == 0) backends_[below(backends_.size())]->cache().save_some_frozen();
    }
    snapshots_.clear();
    for (const auto& backend : backends_) snapshots_.push_back(rig_.finish_snapshot(*backend));
    delete_unused_files();
  }

  void delete_unused_files() {
    std::set<std::string> used;
    for (const auto& snapshot : snapshots_) {
      for (const auto& file : snapshot.files()) used.insert(file.path());
    }
    for (const StorageEntry& entry : rig_.storage->list("shared")) {
      if (!used.contains("shared/" + entry.name)) rig_.storage->remove("shared/" + entry.name);
    }
  }

  void restart() {
    backends_.clear();
    const std::uint32_t parallelism = 1 + below(3);
    for (std::uint32_t subtask = 0; subtask < parallelism; ++subtask) {
      backends_.push_back(rig_.start(snapshots_, subtask, parallelism));
    }
    model_ = checkpointed_;
    idle_state_ = below(8);
  }

  Shape shape_;
  StateRig rig_;
  std::mt19937 random_;
  std::vector<std::unique_ptr<KeyedBackend>> backends_;
  std::vector<proto::KeyedSnapshot> snapshots_;
  Model model_;
  Model checkpointed_;
  std::uint32_t idle_state_ = 0;
};

}  // namespace

TEST_CASE("a few busy keys match the model, whether or not they stay in memory") {
  const std::size_t memory = GENERATE(no_memory, std::size_t{900} << 10, ample_memory);
  const std::uint32_t seed = GENERATE(range(0U, 6U));
  CAPTURE(memory, seed);
  Trial({.store = Store::memory, .memory = memory, .keys = 40, .batch = 100, .steps = 120}, seed)
      .run();
}

TEST_CASE("many keys match the model while some of them spill") {
  const Store store = GENERATE(Store::memory, Store::rocks);
  const std::uint32_t seed = GENERATE(range(0U, 2U));
  CAPTURE(store, seed);
  Trial({.store = store, .memory = 4 << 20, .keys = 6000, .batch = 1500, .steps = 50}, seed).run();
}

}  // namespace freshet::test
