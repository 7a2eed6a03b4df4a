#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>

#include "freshet/api/state/operator_list_state.hpp"

namespace freshet {

/// The entries of a broadcast state at one moment, side by side and in order of key. Later changes
/// to the state do not affect them.
template <class K, class V>
class BroadcastEntries {
 public:
  using Entry = std::pair<K, V>;

  BroadcastEntries() = default;
  explicit BroadcastEntries(std::vector<Entry> entries) : shared_(new Shared(std::move(entries))) {}

  [[nodiscard]] const Entry* begin() const { return shared_ ? shared_->entries.data() : nullptr; }
  [[nodiscard]] const Entry* end() const { return begin() + size(); }
  [[nodiscard]] std::size_t size() const { return shared_ ? shared_->entries.size() : 0; }
  [[nodiscard]] bool empty() const { return size() == 0; }

 private:
  /// A copy is made for each record, so the count is not atomic. All copies are in one task.
  struct Shared : boost::intrusive_ref_counter<Shared, boost::thread_unsafe_counter> {
    explicit Shared(std::vector<Entry> sorted) : entries(std::move(sorted)) {}

    std::vector<Entry> entries;
  };

  boost::intrusive_ptr<const Shared> shared_;
};

namespace detail {

/// One subtask's copy of a broadcast state. Lookups and changes go to a hash table. Iteration goes
/// over a sorted copy, which is made on the first iteration after a change.
template <class K, class V>
class BroadcastTable final : public engine::OperatorList {
  using Entry = std::pair<K, V>;

 public:
  explicit BroadcastTable(std::string_view name) : name_(name) {}

  [[nodiscard]] std::size_t size() const { return table_.size(); }

  [[nodiscard]] const V* find(const K& key) const {
    const auto found = table_.find(hashable(key));
    return found == table_.end() ? nullptr : &found->second.second;
  }

  const BroadcastEntries<K, V>& entries() {
    if (sorted_.size() != size()) [[unlikely]] {
      sorted_ = BroadcastEntries<K, V>(sorted_copy());
    }
    return sorted_;
  }

  void put(K&& key, V&& value) {
    Entry& entry = table_[hashable(key)];
    entry = Entry(std::move(key), std::move(value));
    sorted_ = {};
  }

  void remove(const K& key) {
    if (table_.erase(hashable(key)) > 0) sorted_ = {};
  }

  void clear() {
    table_ = Table();
    sorted_ = {};
  }

  [[nodiscard]] engine::EncodedList encode() const override {
    engine::EncodedList list{.type = descriptor_of<Entry>()};
    list.elements.reserve(size());
    for (const Item* item : in_order()) list.elements.push_back(to_bytes(item->second));
    return list;
  }

  void append(const engine::EncodedList& restored) override {
    TypedOperatorList<Entry> decoded(name_);
    decoded.append(restored);
    for (auto& [key, value] : decoded.elements()) put(std::move(key), std::move(value));
  }

 private:
  static constexpr bool hashes_itself = std::integral<K> || std::same_as<K, std::string>;
  using Table = std::unordered_map<std::conditional_t<hashes_itself, K, std::string>, Entry>;
  using Item = Table::value_type;

  static std::conditional_t<hashes_itself, const K&, std::string> hashable(const K& key) {
    if constexpr (hashes_itself) {
      // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): callers use it at once.
      return key;
    } else {
      return to_bytes(key);
    }
  }

  /// By key or, where that does not tell two apart, by encoding.
  static bool precedes(const Item* a, const Item* b) {
    if constexpr (std::totally_ordered<K>) {
      if (a->second.first < b->second.first) return true;
      if (b->second.first < a->second.first) return false;
    }
    return a->first < b->first;
  }

  [[nodiscard]] std::vector<const Item*> in_order() const {
    std::vector<const Item*> items;
    items.reserve(size());
    for (const Item& item : table_) items.push_back(&item);
    std::ranges::sort(items, precedes);
    return items;
  }

  [[nodiscard, gnu::noinline]] std::vector<Entry> sorted_copy() const {
    std::vector<Entry> entries;
    entries.reserve(size());
    for (const Item* item : in_order()) entries.push_back(item->second);
    return entries;
  }

  std::string name_;
  Table table_;
  /// Empty, or up to date.
  BroadcastEntries<K, V> sorted_;
};

}  // namespace detail
}  // namespace freshet
