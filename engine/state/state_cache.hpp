#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "freshet/engine/exec/memory.hpp"
#include "freshet/engine/state/column_set.hpp"
#include "freshet/engine/state/element_rows.hpp"
#include "freshet/engine/state/key_filter.hpp"
#include "freshet/engine/state/key_table.hpp"

namespace freshet::engine {

/// The keys that are in memory, as a write-back cache over a store.
///
/// A key leaves memory only when all its writes have reached the store, so whatever is not here is
/// up to date there. While keys are frozen for a snapshot, only they are written.
class StateCache {
 public:
  StateCache(BackingStore& store, MemoryBudget& memory);

  /// Brings the keys into memory and sets `slots` to theirs, which last until release().
  void resolve(const KeyColumn& keys, std::vector<Slot>& slots);
  /// Unselects the key, frees the slots of empty keys, and spills if memory is over its limit.
  void release();

  /// See KeyedBackend. It follows a release().
  void for_each_key(const std::function<void()>& visit);

  void select(Slot slot) { selected_ = slot; }

  /// Throws Error if no key is selected.
  [[nodiscard]] Slot selected() const {
    if (selected_ == no_slot) [[unlikely]]
      throw_no_key();
    return selected_;
  }

  /// As selected(), for a caller that is about to change a cell of that key.
  [[gnu::always_inline]] Slot touch() {
    const Slot slot = selected();
    KeyHeader& header = keys_[slot];
    if (header.changed_in != epoch_) {
      if (header.changed_in != Epoch::clean) [[unlikely]]
        save(slot);
      header.changed_in = epoch_;
      changed_ = true;
    }
    return slot;
  }

  /// A column reports each cell that stops or starts being empty, except in load() and evict().
  void cell_filled(Slot slot) { ++keys_[slot].states; }
  void cell_emptied(Slot slot) {
    if (--keys_[slot].states == 0) maybe_empty_.push_back(slot);
  }

  /// How much a list or map column may grow within a batch before it calls shed_if_full().
  [[nodiscard]] std::size_t growth_step() const { return growth_step_; }
  /// If memory is over its limit, saves all keys and has the column shed its cells.
  void shed_if_full(StateColumn& column);
  /// Rises with each release().
  [[nodiscard]] std::uint64_t batch_number() const { return batch_number_; }

  /// Whether its keys are likely to miss the processor's cache.
  [[nodiscard]] bool is_large() const { return keys_.is_large(); }
  void prefetch(std::span<const Slot> slots);
  /// For a key that will soon be selected without a lookup.
  void prefetch(Slot slot) {
    if (!keys_.is_large()) return;
    __builtin_prefetch(&keys_[slot]);
    columns_.prefetch({&slot, 1});
  }

  [[nodiscard]] std::string_view key(Slot slot) const { return keys_.key(slot); }
  [[nodiscard]] ElementRows element_rows(Slot slot, const StateColumn& column) const;
  ColumnSet& columns() { return columns_; }
  BackingStore& store() { return store_; }

  /// Freezes the keys that have changed. The store is checkpointed once they are all written.
  void freeze();
  [[nodiscard]] bool has_frozen() const { return next_frozen_ != no_slot; }
  /// Writes some of the frozen keys. Returns whether any may be left.
  bool save_some_frozen();
  /// Frees the keys whose deletion was part of a snapshot that is now complete.
  void forget_deleted();

  /// Takes in keys that a restored store holds, with their rows. Returns false if memory was too
  /// full, and they were only noted.
  bool warm(const KeyColumn& keys, std::span<const std::string_view> rows);

 private:
  [[noreturn]] static void throw_no_key();

  void find_or_add(const KeyColumn& keys, std::vector<Slot>& slots);
  void read_added(const KeyColumn& keys, std::span<const Slot> slots);
  void load(Slot slot, std::string_view row);
  void save(Slot slot);
  /// Returns when the store has all that those keys hold.
  void write_through(std::span<const Slot> slots);
  /// Writes the keys to the store, and frees their slots.
  void evict(std::span<const Slot> victims);
  void visit_absent_keys(const std::function<void()>& visit);
  void visit_cached_keys(const std::function<void()>& visit);
  void free_empty();

  [[nodiscard]] std::size_t limit() const;
  [[nodiscard]] std::size_t slot_bytes() const;
  [[nodiscard]] std::size_t heap_bytes() const;
  /// Reports the memory in use, and returns whether it is within the limit.
  bool account();
  /// Evicts enough keys of average size to get below the limit. Returns whether it evicted any.
  bool spill();
  std::vector<Slot> choose_victims(std::size_t capacity, std::size_t keep);

  Slot selected_ = no_slot;
  Epoch epoch_ = Epoch::odd;
  /// Whether any key has changed in this epoch.
  bool changed_ = false;
  std::uint64_t batch_number_ = 0;
  std::size_t growth_step_ = 0;
  KeyTable keys_;
  ColumnSet columns_;
  std::vector<Slot> maybe_empty_;
  /// The rows of the last column whose keys were not in memory.
  std::vector<std::uint32_t> added_;

  BackingStore& store_;
  MemoryBudget& budget_;
  MemoryReservation memory_;
  /// Holds every key that is in the store and not in memory.
  KeyFilter absent_;
  Slot clock_hand_ = 0;
  /// Where the search for frozen keys goes on, or no_slot if there are none.
  Slot next_frozen_ = no_slot;
  std::vector<Slot> deleted_;
  ByteWriter row_key_;
  ByteWriter row_;
};

}  // namespace freshet::engine
