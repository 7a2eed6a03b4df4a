#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "freshet/engine/state/key_column.hpp"
#include "freshet/engine/state/slot_array.hpp"

namespace freshet::engine {

/// The span between two barriers in which a key last changed. Two alternate.
enum class Epoch : std::uint8_t { clean, odd, even };

/// What the cache knows of a key, in half a cache line.
struct alignas(32) KeyHeader {
  PackedKey key;
  std::uint32_t hash = 0;
  /// How many of its states hold something.
  std::uint16_t states = 0;
  Epoch changed_in = Epoch::clean;
  bool in_use : 1 = false;
  /// Whether the store has, or is about to have, rows of this key.
  bool stored : 1 = false;
  /// Whether it was looked up again since eviction last passed it.
  bool referenced : 1 = false;
};

/// Gives each key in memory a slot, through an open-addressing index.
class KeyTable {
 public:
  /// Makes room for `count` more keys, which may raise capacity().
  void reserve(std::size_t count);

  /// Sets `slots[row]` for each row, and appends to `added` the rows whose keys were new. Room must
  /// have been reserved.
  void find_or_add(const KeyColumn& keys, std::span<Slot> slots, std::vector<std::uint32_t>& added);

  void erase(Slot slot);
  /// For a key that will soon be erased.
  void prefetch_for_erase(Slot slot) const {
    __builtin_prefetch(&index_[home(headers_[slot].hash)]);
  }

  /// Gives up the slots from `capacity` on, which must be unused.
  void shrink(std::size_t capacity);

  KeyHeader& operator[](Slot slot) { return headers_[slot]; }

  [[nodiscard]] std::string_view key(Slot slot) const {
    const PackedKey& key = headers_[slot].key;
    return key.is_short() ? key.short_key() : long_keys_[key.number()];
  }

  [[nodiscard]] std::size_t size() const { return capacity() - free_.size(); }
  [[nodiscard]] std::size_t capacity() const { return headers_.size(); }

  /// Whether lookups are likely to miss the processor's cache.
  [[nodiscard]] bool is_large() const { return capacity() > 16 * slots_per_page; }

  /// About the most that one slot of capacity costs, with its part of the index.
  static constexpr std::size_t slot_bytes = sizeof(KeyHeader) + sizeof(Slot) + 24;
  /// The memory of long keys.
  [[nodiscard]] std::size_t heap_bytes() const { return long_bytes_; }

 private:
  struct Entry {
    std::uint32_t hash = 0;
    Slot slot = no_slot;
  };

  [[nodiscard]] std::size_t home(std::uint32_t hash) const { return (hash * index_.size()) >> 32; }
  [[nodiscard]] std::size_t next(std::size_t at) const {
    return at + 1 == index_.size() ? 0 : at + 1;
  }
  void prefetch_entry(std::uint32_t hash) const;
  /// Returns a guess at the slot of the key with that hash, or no_slot.
  [[nodiscard]] Slot prefetch_header(std::uint32_t hash) const;
  Slot probe(const KeyColumn& keys, std::size_t row, std::vector<std::uint32_t>& added);
  [[nodiscard]] bool holds(Slot slot, const KeyColumn& keys, std::size_t row) const;
  Slot add(const KeyColumn& keys, std::size_t row);
  std::size_t add_long(std::string_view key);
  void rebuild_index(std::size_t entries);

  std::vector<Entry> index_;
  SlotArray<KeyHeader> headers_;
  std::vector<Slot> free_;
  std::deque<std::string> long_keys_;
  std::vector<std::size_t> free_long_keys_;
  std::size_t long_bytes_ = 0;
};

}  // namespace freshet::engine
