#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "freshet/api/broadcast/broadcast_table.hpp"

namespace freshet {

/// Names a broadcast state and gives its types. Two with the same name and types mean one state.
template <class K, class V>
class MapStateDescriptor {
  static_assert(is_key_type<K>,
                "The key of a broadcast state cannot hold floating-point numbers, unordered "
                "containers or Protobuf messages, because equal ones may be encoded differently.");

 public:
  explicit MapStateDescriptor(std::string name) : name_(std::move(name)), id_(stable_hash(name_)) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Stands for the name, so that no text is compared for each record.
  [[nodiscard]] std::uint64_t id() const { return id_; }

 private:
  std::string name_;
  std::uint64_t id_;
};

/// A handle to a map of which every subtask has a copy in memory. It is cheap to make and to copy,
/// and lasts as long as its operator.
///
/// Entries come in the order of their keys: by `<` if K has it, and else by their encodings.
template <class K, class V>
class ReadOnlyBroadcastState {
 public:
  explicit ReadOnlyBroadcastState(detail::BroadcastTable<K, V>& table) : table_(&table) {}

  [[nodiscard]] std::size_t size() const { return table_->size(); }
  [[nodiscard]] bool is_empty() const { return size() == 0; }
  [[nodiscard]] bool contains(const K& key) const { return find(key) != nullptr; }

  /// The key's value, or null. It lasts until that key is next put or removed.
  [[nodiscard]] const V* find(const K& key) const { return table_->find(key); }

  /// A copy of the key's value.
  [[nodiscard]] std::optional<V> get(const K& key) const {
    const V* value = find(key);
    return value == nullptr ? std::nullopt : std::optional<V>(std::in_place, *value);
  }

  /// A range of `std::pair<K, V>`. The state may be changed in a loop over it.
  [[nodiscard]] BroadcastEntries<K, V> entries() const { return table_->entries(); }
  /// Flink's name for it.
  [[nodiscard]] BroadcastEntries<K, V> immutable_entries() const { return entries(); }

 protected:
  detail::BroadcastTable<K, V>* table_;
};

/// A broadcast state as the broadcast side sees it. The copies stay equal only if every subtask
/// makes the same changes.
template <class K, class V>
class BroadcastState : public ReadOnlyBroadcastState<K, V> {
 public:
  using ReadOnlyBroadcastState<K, V>::ReadOnlyBroadcastState;

  void put(const K& key, const V& value) const { put(key, V(value)); }
  /// The key may be a part of the value, as in `put(rule.name, std::move(rule))`.
  void put(K key, V&& value) const { this->table_->put(std::move(key), std::move(value)); }

  /// Takes any range of pairs.
  template <class Entries>
  void put_all(const Entries& entries) const {
    for (const auto& [key, value] : entries) put(key, value);
  }

  void remove(const K& key) const { this->table_->remove(key); }
  void clear() const { this->table_->clear(); }
};

}  // namespace freshet
