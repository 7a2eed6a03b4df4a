// States with a time to live in event time, beside a model that keeps every value with its stamp.

#include <algorithm>
#include <array>
#include <cstdint>
#include <format>
#include <map>
#include <optional>
#include <random>
#include <ranges>
#include <string>
#include <thread>
#include <vector>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "freshet/api/operators/collector.hpp"
#include "freshet/api/state/folding.hpp"
#include "tests/state/state_rig.hpp"

namespace freshet::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using engine::KeyedBackend;
using UpdateType = StateTtlConfig::UpdateType;

Timestamp at(std::int64_t milliseconds) { return Timestamp(Duration(milliseconds)); }

/// Its accumulator does not start as an empty string does.
struct Bracket final : AggregateFunction<std::string, std::string, std::string> {
  std::string create_accumulator() override { return "["; }
  void add(const std::string& value, std::string& all) override { all += value.back(); }
  std::string get_result(const std::string& all) override { return all + "]"; }
};

/// One state of each kind, with the clock that an operator would give them.
struct States {
  States(KeyedBackend& backend, const StateTtlConfig& ttl, const Collector<int>& in_hand)
      : clock{.main = &in_hand, .has_event_time = true},
        value(backend, "value", ttl, clock),
        list(backend, "list", ttl, clock),
        map(backend, "map", ttl, clock),
        sum({backend, "sum", ttl, clock},
            [](std::string all, const std::string& next) { return all += next.back(); }),
        bracket(ValueState<std::string>(backend, "bracket", ttl, clock), Bracket()) {}

  detail::StateClock clock;
  ValueState<std::string> value;
  ListState<std::string> list;
  MapState<std::uint8_t, std::string> map;
  ReducingState<std::string> sum;
  AggregatingState<std::string, std::string> bracket;
};

void expire_all(KeyedBackend& backend, Timestamp watermark) {
  while (backend.expire(watermark, 100) > 0) {
  }
}

struct Item {
  std::string text;
  Timestamp stamp;
};

/// Every state as a map. A list's elements count up, and a single value has the key 0.
using Items = std::map<int, Item>;
enum Kind : std::uint8_t { value, list, map, sum, bracket, kinds };
using Model = std::map<std::string, std::array<Items, kinds>>;

class Trial {
 public:
  Trial(std::size_t memory, std::uint32_t seed) : rig_(Store::memory, memory), random_(seed) {}

  /// A job gains a time to live, changes it, and loses it.
  void run() {
    const StateTtlConfig none = StateTtlConfig(Duration(1)).set_update_type(UpdateType::disabled);
    run_version(none);
    for (int version = 0; version < 4; ++version) {
      run_version(StateTtlConfig(Duration(8 + below(60)))
                      .set_update_type(below(2) == 0 ? UpdateType::on_create_and_write
                                                     : UpdateType::on_read_and_write));
    }
    run_version(none);
  }

  [[nodiscard]] std::uint64_t spilled_keys() const { return rig_.memory.spilled_keys(); }
  [[nodiscard]] int hidden() const { return hidden_; }

 private:
  std::uint32_t below(std::uint32_t bound) { return random_() % bound; }
  std::string any_text() { return std::format("{:>{}}", below(1000), 1 + below(300)); }
  [[nodiscard]] bool has_ttl() const { return ttl_.update_type() != UpdateType::disabled; }

  [[nodiscard]] bool expired(const Item& item, Timestamp now) const {
    return has_ttl() && item.stamp + ttl_.time_to_live() <= now;
  }

  void run_version(const StateTtlConfig& ttl) {
    if (!has_ttl()) {
      for_all_items([&](Item& item) { item.stamp = watermark_; });
    }
    ttl_ = ttl;
    restart();
    checkpoint(0);
    for (int step = 0; step < 60; ++step) {
      const std::uint32_t choice = below(20);
      if (choice < 13) {
        process();
      } else if (choice < 17) {
        advance();
      } else if (choice < 19) {
        checkpoint(below(3));
      } else {
        model_ = checkpointed_;
        watermark_ = checkpointed_watermark_;
        restart();
      }
    }
    clear_what_may_linger();
    checkpoint(0);
  }

  template <class Function>
  void for_all_items(Function function) {
    for (auto& [key, states] : model_) {
      for (Items& items : states) {
        for (auto& [name, item] : items) function(item);
      }
    }
  }

  void restart() {
    backends_.clear();
    const std::uint32_t parallelism = 1 + below(3);
    for (std::uint32_t subtask = 0; subtask < parallelism; ++subtask) {
      KeyedBackend& backend = *backends_.emplace_back(rig_.start({}, subtask, parallelism));
      const bool declared_first = below(2) == 0;
      if (declared_first) states_of(backend);
      if (!snapshots_.empty()) StateRig::restore(backend, snapshots_);
      states_of(backend);
      expire_all(backend, watermark_);
    }
  }

  States states_of(KeyedBackend& backend) { return {backend, ttl_, in_hand_}; }

  States select(const std::string& key) {
    KeyedBackend& backend = *backends_[engine::subtask_of(
        engine::key_group_of(engine::key_hash(key)), backends_.size())];
    select_key(backend, key);
    return states_of(backend);
  }

  void checkpoint(std::uint32_t rounds_meanwhile) {
    checkpointed_ = model_;
    checkpointed_watermark_ = watermark_;
    for (const auto& backend : backends_) {
      backend->release();
      backend->begin_snapshot();
    }
    for (; rounds_meanwhile > 0; --rounds_meanwhile) below(2) == 0 ? process() : advance();
    snapshots_.clear();
    for (const auto& backend : backends_) snapshots_.push_back(rig_.finish_snapshot(*backend));
  }

  /// Afterwards, no key is left that has only values which expired a while ago.
  void advance() {
    watermark_ += Duration(below(15));
    for (const auto& backend : backends_) {
      backend->release();
      expire_all(*backend, watermark_);
      backend->for_each_key([&] {
        const auto recent = [&](const auto& named) {
          return !expired(named.second, watermark_ - (ttl_.time_to_live() / 4));
        };
        REQUIRE(std::ranges::any_of(model_[std::string(backend->current_key())] | std::views::join,
                                    recent));
      });
    }
  }

  /// A longer time to live may or may not bring back what has expired and is not cleaned yet.
  void clear_what_may_linger() {
    for (auto& [key, states] : model_) {
      for (int kind = 0; kind < kinds; ++kind) {
        const auto has_expired = [&](const auto& named) {
          return expired(named.second, watermark_);
        };
        if (std::ranges::any_of(states.at(kind), has_expired))
          clear(select(key), kind, states.at(kind));
      }
    }
  }

  static void clear(const States& states, int kind, Items& items) {
    if (kind == value) states.value.clear();
    if (kind == list) states.list.clear();
    if (kind == map) states.map.clear();
    if (kind == sum) states.sum.clear();
    if (kind == bracket) states.bracket.clear();
    items.clear();
  }

  /// Records come out of order, and some are late.
  void process() {
    for (int record = 0; record < 12; ++record) {
      in_hand_.set_timestamp(watermark_ + Duration(below(25)) - Duration(4));
      now_ = std::max(watermark_, in_hand_.timestamp());
      const std::string key = std::to_string(below(below(3) == 0 ? 2 : 25));
      const States states = select(key);
      for (std::uint32_t acts = 1 + below(4); acts > 0; --acts) {
        const auto kind = static_cast<int>(below(kinds));
        Items& items = model_[key].at(kind);
        const std::uint32_t choice = below(20);
        if (choice == 0) {
          clear(states, kind, items);
        } else if (choice < 10) {
          check(states, kind, items);
        } else {
          write(states, kind, items);
        }
      }
    }
    in_hand_.set_timestamp(no_timestamp);
  }

  std::optional<std::string> read(Items& items, int name) {
    const auto found = items.find(name);
    if (found == items.end()) return std::nullopt;
    Item& item = found->second;
    if (expired(item, now_)) {
      ++hidden_;
      return std::nullopt;
    }
    if (ttl_.update_type() == UpdateType::on_read_and_write)
      item.stamp = std::max(item.stamp, now_);
    return item.text;
  }

  std::vector<std::string> read_all(Items& items) {
    std::vector<std::string> texts;
    for (const int name : items | std::views::keys) {
      if (const auto text = read(items, name)) texts.push_back(*text);
    }
    return texts;
  }

  void put(Items& items, int name, std::string text) const {
    Item& item = items.try_emplace(name, "", now_).first->second;
    item = {std::move(text), std::max(item.stamp, now_)};
  }

  void check(const States& states, int kind, Items& items) {
    const auto visible = static_cast<std::size_t>(std::ranges::count_if(
        items, [&](const auto& named) { return !expired(named.second, now_); }));
    if (kind == value) REQUIRE(states.value.value() == read(items, 0));
    if (kind == sum) REQUIRE(states.sum.get() == read(items, 0));
    if (kind == bracket) {
      REQUIRE(states.bracket.get() ==
              read(items, 0).transform([](const auto& all) { return all + "]"; }));
    }
    if (kind == list) {
      REQUIRE(states.list.is_empty() == (visible == 0));
      if (below(2) == 0) REQUIRE(states.list.get() == read_all(items));
    }
    if (kind == map) {
      REQUIRE(states.map.size() == visible);
      REQUIRE(states.map.is_empty() == (visible == 0));
      const auto name = static_cast<std::uint8_t>(below(8));
      const auto peeked = states.map.peek(name);
      REQUIRE(states.map.get(name) == peeked);
      REQUIRE(peeked == read(items, name));
      if (below(4) == 0) REQUIRE(states.map.values() == read_all(items));
    }
  }

  void write(const States& states, int kind, Items& items) {
    const std::string text = any_text();
    const std::optional<std::string> old =
        kind == list || kind == map ? std::nullopt : read(items, 0);
    const bool modifies = below(2) == 0;
    if (kind == value) {
      modifies ? states.value.modify([](std::string& held) { held += '!'; })
               : states.value.update(text);
      put(items, 0, modifies ? old.value_or("") + '!' : text);
    } else if (kind == sum) {
      states.sum.add(text);
      put(items, 0, old ? *old + text.back() : text);
    } else if (kind == bracket) {
      states.bracket.add(text);
      put(items, 0, old.value_or("[") + text.back());
    } else {
      for (std::uint32_t count = below(10) == 0 ? 150 : 1; count > 0; --count) {
        kind == list ? add_to_list(states, items)
                     : change_map(states, items, below(count > 1 ? 256 : 8));
      }
    }
  }

  void add_to_list(const States& states, Items& items) {
    const std::string text = any_text();
    states.list.add(text);
    put(items, items.empty() ? 0 : items.rbegin()->first + 1, text);
  }

  void change_map(const States& states, Items& items, std::uint8_t name) {
    const std::uint32_t choice = below(5);
    if (choice == 0) {
      states.map.remove(name);
      items.erase(name);
    } else if (choice == 1) {
      const auto other = static_cast<std::uint8_t>(name + 1);
      states.map.modify(name,
                        [&](std::string& held) { held += states.map.contains(other) ? '+' : '-'; });
      put(items, name, read(items, name).value_or("") + (read(items, other) ? '+' : '-'));
    } else {
      put(items, name, any_text());
      states.map.put(name, items[name].text);
    }
  }

  StateRig rig_;
  std::mt19937 random_;
  StateTtlConfig ttl_ = StateTtlConfig(Duration(1)).set_update_type(UpdateType::disabled);
  Collector<int> in_hand_;
  std::vector<std::unique_ptr<KeyedBackend>> backends_;
  std::vector<proto::KeyedSnapshot> snapshots_;
  Model model_;
  Model checkpointed_;
  Timestamp watermark_ = at(-200);
  Timestamp checkpointed_watermark_;
  Timestamp now_;
  int hidden_ = 0;
};

std::uint64_t table_bytes(const proto::KeyedSnapshot& snapshot) {
  std::uint64_t bytes = 0;
  for (const auto& file : snapshot.files())
    bytes += file.name().ends_with(".sst") ? file.size() : 0;
  return bytes;
}

}  // namespace

TEST_CASE("states match the model while a time to live is added, changed and removed") {
  const std::size_t memory = GENERATE(no_memory, ample_memory);
  const std::uint32_t seed = GENERATE(range(0U, 4U));
  CAPTURE(memory, seed);
  Trial trial(memory, seed);
  trial.run();
  CHECK(trial.hidden() > 0);
  CHECK((trial.spilled_keys() > 0) == (memory == no_memory));
}

TEST_CASE("expired state leaves the disk and checkpoints, though its keys never come again") {
  constexpr int keys = 4000;
  StateRig rig(Store::rocks, GENERATE(std::size_t{4} << 20, ample_memory));
  Collector<int> in_hand;
  const StateTtlConfig ttl(Duration{4 * keys});
  auto backend = rig.start();
  const States states(*backend, ttl, in_hand);
  for_keys(*backend, keys, [&](int key) {
    in_hand.set_timestamp(at(key));
    const std::string text(500, 'x');
    states.value.update(text);
    states.list.update(std::vector(key % 10, text));
    states.map.put(0, text);
  });
  const auto full = rig.snapshot(*backend);
  CHECK(table_bytes(full) > keys * 2000);

  // The work is that of the keys that are due, however many others there are.
  backend = rig.start({full});
  const States restored(*backend, ttl, in_hand);
  CHECK(backend->expire(at((4 * keys) - 1), keys) == 0);
  CHECK(backend->expire(at((4 * keys) + 9), keys) == 10);

  expire_all(*backend, at(6 * keys));
  int left = 0;
  backend->for_each_key([&] { ++left; });
  CHECK(left == 0);
  // A later checkpoint has the result of the compaction. CTest ends a wait that never does.
  while (table_bytes(rig.snapshot(*backend)) > 0) std::this_thread::sleep_for(Duration(10));
}

TEST_CASE("a time to live has Flink's visibilities, and starts with event time") {
  using Visibility = StateTtlConfig::StateVisibility;
  const auto visibility =
      GENERATE(Visibility::never_return_expired, Visibility::return_expired_if_not_cleaned_up);
  StateRig rig;
  Collector<int> in_hand;
  const auto backend = rig.start();
  const States states(
      *backend, StateTtlConfig::new_builder(Duration(100)).set_state_visibility(visibility).build(),
      in_hand);
  const auto count_at = [&](Timestamp time) {
    select_key(*backend, "a");
    in_hand.set_timestamp(time);
    return states.list.get().size() + states.map.size() + std::size_t{states.value.has_value()};
  };

  // Neither a timestamp nor a watermark: their time begins with the first watermark.
  select_key(*backend, "a");
  states.value.update("v");
  states.list.add("l");
  states.map.put(1, "m");
  CHECK(count_at(end_of_time) == 3);
  expire_all(*backend, at(1000));
  CHECK(count_at(at(1099)) == 3);
  CHECK(count_at(at(1100)) == (visibility == Visibility::never_return_expired ? 0 : 3));
  expire_all(*backend, at(1125));
  CHECK(count_at(at(0)) == 0);
}

TEST_CASE("a wrong time to live is a clear error, and the longest one never ends") {
  CHECK_THROWS_WITH(StateTtlConfig(Duration(0)), ContainsSubstring("must be positive"));
  StateRig rig;
  Collector<int> in_hand;
  const auto backend = rig.start();
  const StateTtlConfig ttl(Duration::max());
  const States states(*backend, ttl, in_hand);
  const ValueState<int> plain(*backend, "plain");

  const auto redeclared = ContainsSubstring("already declared");
  CHECK_THROWS_WITH(States(*backend, StateTtlConfig(Duration(1)), in_hand), redeclared);
  CHECK_THROWS_WITH(ValueState<std::string>(*backend, "value"), redeclared);
  CHECK_THROWS_WITH(ValueState<int>(*backend, "plain", ttl, {}), redeclared);
  CHECK_THROWS_WITH(ValueState<int>(*backend, "new", ttl.use_event_time(), {}),
                    ContainsSubstring("no watermarks"));
  CHECK_THROWS_WITH(ReducingState<int>().add(1), ContainsSubstring("before it was given"));
  CHECK_THROWS_WITH((AggregatingState<int, int>().get()), ContainsSubstring("before it was given"));

  const ValueState<int> by_clock(*backend, "by-clock", ttl, {});
  select_key(*backend, "a");
  in_hand.set_timestamp(at(1));
  states.list.add("kept");
  by_clock.update(1);
  for (const Timestamp watermark : {no_timestamp + Duration(1), end_of_time - Duration(1)}) {
    expire_all(*backend, watermark);
    select_key(*backend, "a");
    CHECK(states.list.get().size() == 1);
  }
  CHECK(backend->next_expiry() == end_of_time);
}

}  // namespace freshet::test
