#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "freshet/api/state/expiring/time_to_live.hpp"
#include "freshet/api/state/map_column.hpp"

namespace freshet::detail {

/// MapColumn's methods, for a map whose entries each have a time to live.
template <class K, class V>
class ExpiringMap final : public TimeToLive {
 public:
  explicit ExpiringMap(const TtlDeclaration& declaration)
      : ExpiringMap(declaration, declaration.add_column<Column>()) {}

  std::size_t size() { return count_up_to(column_.size()); }
  bool is_empty() { return count_up_to(1) == 0; }

  const V* find(const K& key) {
    const Stamped<V>* held = column_.find(key);
    if (held == nullptr) return nullptr;
    const Timestamp now = this->now();
    if (!is_visible(held->stamp, now)) return nullptr;
    if (!reading_renews(held->stamp, now)) return &held->value;
    if (!column_.is_lent()) return restamp(key, now);
    if (modifying_) read_while_modifying_.push_back(key);
    return &held->value;
  }

  template <class Function>
  void peek(const K& key, Function&& function) {
    column_.peek(key, [&](const Stamped<V>& held) {
      if (is_visible(held.stamp, now())) function(held.value);
    });
  }

  template <class Function>
  void for_each(Function&& function) {
    const Timestamp now = this->now();
    bool renews = false;
    column_.for_each([&](const K& key, const Stamped<V>& held) {
      const bool renews_this = reading_renews(held.stamp, now);
      if (renews_this && modifying_) read_while_modifying_.push_back(key);
      renews |= renews_this;
      if (is_visible(held.stamp, now)) function(key, held.value);
    });
    if (!renews || column_.is_lent()) return;
    revise([&](Timestamp& stamp) {
      if (reading_renews(stamp, now)) stamp = now;
      return true;
    });
  }

  template <class Function>
  auto modify(const K& key, Function&& function) {
    const Timestamp now = this->now();
    const auto change = [&](Stamped<V>& held) {
      modifying_ = true;
      const Finally done([&] { modifying_ = false; });
      return function(renewed(held, now));
    };
    if constexpr (std::is_void_v<std::invoke_result_t<Function&, V&>>) {
      column_.modify(key, change);
      renew_what_was_read(now);
    } else {
      auto result = column_.modify(key, change);
      renew_what_was_read(now);
      return result;
    }
  }

  void put(const K& key, V&& value) {
    modify(key, [&](V& held) { held = std::move(value); });
  }

  void remove(const K& key) {
    column_.remove(key);
    if (column_.is_empty()) note_empty();
  }

  void clear() {
    column_.clear();
    note_empty();
  }

 private:
  using Column = MapColumn<K, Stamped<V>>;

  ExpiringMap(const TtlDeclaration& declaration, Column& column)
      : TimeToLive(declaration, column, Cleaning::in_rounds), column_(column) {}

  std::size_t count_up_to(std::size_t most) {
    const Timestamp now = this->now();
    if (!hides_expired() || !may_hold_expired(now)) return std::min(column_.size(), most);
    std::size_t count = 0;
    column_.scan({}, [&](std::string_view /*name*/, const Stamped<V>& held) {
      return !is_visible(held.stamp, now) || ++count < most;
    });
    return count;
  }

  const V* restamp(const K& key, Timestamp stamp) {
    return column_.modify(key, [&](Stamped<V>& held) {
      held.stamp = stamp;
      return &held.value;
    });
  }

  void renew_what_was_read(Timestamp now) {
    for (const K& key : std::exchange(read_while_modifying_, {})) restamp(key, now);
  }

  /// Keeps the entries for which `keep(Timestamp&)`, which may change their stamps, returns true.
  /// A map cannot change while it is scanned, so it takes turns.
  template <class Keep>
  void revise(Keep keep) {
    constexpr std::size_t changes_per_turn = 1024;
    std::vector<std::pair<std::string, std::optional<Timestamp>>> changes;
    do {
      const std::string first = changes.empty() ? "" : changes.back().first + '\0';
      changes.clear();
      column_.scan(first, [&](std::string_view name, const Stamped<V>& held) {
        if (Timestamp stamp = held.stamp; !keep(stamp)) {
          changes.emplace_back(name, std::nullopt);
        } else if (stamp != held.stamp) {
          changes.emplace_back(name, stamp);
        }
        return changes.size() < changes_per_turn;
      });
      for (const auto& [name, stamp] : changes) {
        if (stamp) {
          restamp(from_bytes<K>(name), *stamp);
        } else {
          column_.remove(from_bytes<K>(name));
        }
      }
    } while (changes.size() == changes_per_turn);
  }

  std::optional<Timestamp> clean(Timestamp now) override {
    Survivors survivors(*this, now);
    revise([&](Timestamp& stamp) { return survivors.admit(stamp); });
    return survivors.oldest();
  }

  Column& column_;
  bool modifying_ = false;
  /// Entries that are renewed once modify() has given the map back.
  std::vector<K> read_while_modifying_;
};

}  // namespace freshet::detail
