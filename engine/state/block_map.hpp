#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <map>
#include <utility>
#include <variant>
#include <vector>

namespace freshet::engine {

/// An ordered map kept in sorted arrays. Most keys have a small one, which is then a single array
/// that can be prefetched, where a tree would miss the processor's cache at every level. Any
/// insertion or removal invalidates references and cursors.
template <class Key, class Value = std::monostate>
class BlockMap {
 public:
  struct Item {
    Key key;
    [[no_unique_address]] Value value;
  };

 private:
  using Block = std::vector<Item>;
  /// None is empty. Each is filed under an upper bound of its keys, below all keys of the next.
  using Blocks = std::map<Key, Block>;

 public:
  /// Goes through the items in order.
  class Cursor {
   public:
    explicit Cursor(BlockMap& map) : map_(map), block_(map.earlier_.begin()) {}
    Cursor(BlockMap& map, const Key& first) : map_(map), block_(map.earlier_.lower_bound(first)) {
      Block& items = map.items_of(block_);
      index_ = static_cast<std::size_t>(place_in(items, first) - items.begin());
      leave_finished_block();
    }

    [[nodiscard]] bool done() const { return index_ == map_.items_of(block_).size(); }
    Item* operator->() const { return &map_.items_of(block_)[index_]; }

    void advance() {
      ++index_;
      leave_finished_block();
    }

   private:
    void leave_finished_block() {
      if (!done() || block_ == map_.earlier_.end()) return;
      ++block_;
      index_ = 0;
    }

    BlockMap& map_;
    Blocks::iterator block_;
    std::size_t index_ = 0;
  };

  [[nodiscard]] bool empty() const { return last_.empty() && earlier_.empty(); }
  Cursor cursor() { return Cursor(*this); }
  /// Starts at the first item whose key is not below `first`.
  Cursor cursor(const Key& first) { return Cursor(*this, first); }

  Value* find(const Key& key) {
    Block& items = items_of(earlier_.lower_bound(key));
    const auto found = place_in(items, key);
    return found != items.end() && found->key == key ? &found->value : nullptr;
  }

  /// The key is absent.
  Value& insert(const Key& key, Value value = {}) {
    if (Block& items = items_of(earlier_.lower_bound(key)); items.size() == block_items) {
      split(items);
    }
    Block& items = items_of(earlier_.lower_bound(key));
    room_ -= items.capacity();
    const auto added = items.insert(place_in(items, key), Item{key, std::move(value)});
    room_ += items.capacity();
    return added->value;
  }

  /// The key is present.
  void erase(const Key& key) {
    const auto block = earlier_.lower_bound(key);
    items_of(block).erase(place_in(items_of(block), key));
    trim(block);
  }

  template <class Predicate>
  void erase_if(Predicate unwanted) {
    for (auto next = earlier_.begin(); next != earlier_.end();) {
      std::erase_if(next->second, unwanted);
      trim(next++);
    }
    std::erase_if(last_, unwanted);
    trim(earlier_.end());
  }

  /// Prefetches the items of a small map.
  void prefetch() const {
    constexpr std::size_t line = 64;
    const std::size_t bytes = last_.size() * sizeof(Item);
    if (bytes > 16 * line) return;
    for (std::size_t offset = 0; offset < bytes; offset += line) {
      __builtin_prefetch(reinterpret_cast<const char*>(last_.data()) + offset);
    }
  }

  /// Leaves out what the keys and values own.
  [[nodiscard]] std::size_t heap_bytes() const {
    constexpr std::size_t links = 4 * sizeof(void*);
    return (room_ * sizeof(Item)) +
           (earlier_.size() * (links + sizeof(typename Blocks::value_type)));
  }

 private:
  static constexpr std::size_t block_items = 32;

  Block& items_of(Blocks::iterator block) {
    return block == earlier_.end() ? last_ : block->second;
  }

  static Block::iterator place_in(Block& items, const Key& key) {
    return std::partition_point(items.begin(), items.end(),
                                [&](const Item& item) { return item.key < key; });
  }

  void split(Block& items) {
    const auto middle = items.begin() + (block_items / 2);
    Block lower(std::make_move_iterator(items.begin()), std::make_move_iterator(middle));
    items.erase(items.begin(), middle);
    room_ += lower.capacity();
    Key bound = lower.back().key;
    earlier_.emplace(std::move(bound), std::move(lower));
  }

  /// Gives back the memory of a block that has become sparse.
  void trim(Blocks::iterator block) {
    Block& items = items_of(block);
    if (items.size() > items.capacity() / 8) return;
    room_ -= items.capacity();
    items.shrink_to_fit();
    room_ += items.capacity();
    if (items.empty() && block != earlier_.end()) earlier_.erase(block);
  }

  /// The keys above all bounds.
  Block last_;
  Blocks earlier_;
  /// The capacity of all blocks.
  std::size_t room_ = 0;
};

}  // namespace freshet::engine
