#include "freshet/engine/state/key_table.hpp"

#include <algorithm>

namespace freshet::engine {
namespace {

/// How many rows ahead a key's header is fetched. Its index entry is fetched twice as early.
constexpr std::size_t lookahead = 32;

/// An index starts a third full and is rebuilt when half full. One that fits the processor's cache
/// is kept sparser, because there a collision costs more than the memory.
constexpr std::size_t entries_per_key = 3;
constexpr std::size_t small_index = std::size_t{1} << 16;

std::size_t long_key_bytes(std::string_view key) { return key.size() + (2 * sizeof(std::string)); }

}  // namespace

void KeyTable::reserve(std::size_t count) {
  const std::size_t keys = size() + count;
  if (keys > capacity()) {
    const std::size_t before = capacity();
    headers_.resize(whole_pages(keys));
    for (std::size_t slot = capacity(); slot > before; --slot) {
      free_.push_back(static_cast<Slot>(slot - 1));
    }
  }
  if (index_.size() < std::max(2 * keys, std::min(4 * keys, small_index))) {
    rebuild_index(std::max(entries_per_key * keys, std::min(8 * keys, small_index)));
  }
}

inline void KeyTable::prefetch_entry(std::uint32_t hash) const {
  __builtin_prefetch(&index_[home(hash)]);
}

inline Slot KeyTable::prefetch_header(std::uint32_t hash) const {
  std::size_t at = home(hash);
  // The first step is common and unpredictable, so it is taken without a branch.
  at = std::min(at + static_cast<std::size_t>(index_[at].hash != hash), index_.size() - 1);
  while (index_[at].hash != hash && index_[at].slot != no_slot) at = next(at);
  const Slot slot = index_[at].slot;
  if (slot != no_slot) __builtin_prefetch(&headers_[slot]);
  return slot;
}

inline bool KeyTable::holds(Slot slot, const KeyColumn& keys, std::size_t row) const {
  const PackedKey& packed = keys.packed(row);
  return packed.is_short() ? headers_[slot].key == packed : key(slot) == keys[row];
}

inline Slot KeyTable::add(const KeyColumn& keys, std::size_t row) {
  const Slot slot = free_.back();
  free_.pop_back();
  KeyHeader& header = headers_[slot];
  header.key = keys.packed(row);
  if (!header.key.is_short()) header.key.set_long(add_long(keys[row]));
  header.hash = static_cast<std::uint32_t>(keys.hashes()[row]);
  header.in_use = true;
  return slot;
}

inline Slot KeyTable::probe(const KeyColumn& keys, std::size_t row,
                            std::vector<std::uint32_t>& added) {
  const auto hash = static_cast<std::uint32_t>(keys.hashes()[row]);
  std::size_t at = home(hash);
  for (; index_[at].slot != no_slot; at = next(at)) {
    const Slot slot = index_[at].slot;
    if (index_[at].hash == hash && holds(slot, keys, row)) {
      headers_[slot].referenced = true;
      return slot;
    }
  }
  added.push_back(static_cast<std::uint32_t>(row));
  index_[at] = {.hash = hash, .slot = add(keys, row)};
  return index_[at].slot;
}

void KeyTable::find_or_add(const KeyColumn& keys, std::span<Slot> slots,
                           std::vector<std::uint32_t>& added) {
  if (!is_large()) {
    for (std::size_t row = 0; row < slots.size(); ++row) slots[row] = probe(keys, row, added);
    return;
  }
  // Each row passes three steps, far enough apart that none waits for memory.
  const std::span<const std::uint64_t> hashes = keys.hashes();
  for (std::size_t row = 0; row < std::min(2 * lookahead, hashes.size()); ++row) {
    prefetch_entry(hashes[row]);
  }
  for (std::size_t row = 0; row < std::min(lookahead, hashes.size()); ++row) {
    slots[row] = prefetch_header(hashes[row]);
  }
  for (std::size_t row = 0; row < hashes.size(); ++row) {
    if (const std::size_t far = row + (2 * lookahead); far < hashes.size()) {
      prefetch_entry(hashes[far]);
    }
    if (const std::size_t near = row + lookahead; near < hashes.size()) {
      slots[near] = prefetch_header(hashes[near]);
    }
    if (slots[row] != no_slot && holds(slots[row], keys, row)) {
      headers_[slots[row]].referenced = true;
    } else {
      slots[row] = probe(keys, row, added);
    }
  }
}

std::size_t KeyTable::add_long(std::string_view key) {
  long_bytes_ += long_key_bytes(key);
  if (free_long_keys_.empty()) {
    long_keys_.emplace_back(key);
    return long_keys_.size() - 1;
  }
  const std::size_t number = free_long_keys_.back();
  free_long_keys_.pop_back();
  long_keys_[number] = key;
  return number;
}

void KeyTable::erase(Slot slot) {
  KeyHeader& header = headers_[slot];
  std::size_t hole = home(header.hash);
  while (index_[hole].slot != slot) hole = next(hole);
  // Later entries move back into the hole, unless that would put them before their homes. The
  // unsigned differences keep their order where the probe has wrapped around.
  for (std::size_t at = next(hole); index_[at].slot != no_slot; at = next(at)) {
    if (at - home(index_[at].hash) >= at - hole) {
      index_[hole] = index_[at];
      hole = at;
    }
  }
  index_[hole] = {};

  if (!header.key.is_short()) {
    std::string released;
    released.swap(long_keys_[header.key.number()]);
    long_bytes_ -= long_key_bytes(released);
    free_long_keys_.push_back(header.key.number());
  }
  header = {};
  free_.push_back(slot);
}

void KeyTable::shrink(std::size_t capacity) {
  headers_.resize(capacity);
  std::erase_if(free_, [&](Slot slot) { return slot >= capacity; });
  free_.shrink_to_fit();
  // With some slack, so that a cache whose size wavers does not rebuild it each time.
  if (index_.size() > (entries_per_key + 1) * capacity) rebuild_index(entries_per_key * capacity);
}

void KeyTable::rebuild_index(std::size_t entries) {
  // The headers have the hashes, so the old index can go before the new one comes.
  index_ = std::vector<Entry>();
  index_.resize(entries);
  for (Slot slot = 0; slot < capacity(); ++slot) {
    if (slot + lookahead < capacity()) prefetch_entry(headers_[slot + lookahead].hash);
    const KeyHeader& header = headers_[slot];
    if (!header.in_use) continue;
    std::size_t at = home(header.hash);
    while (index_[at].slot != no_slot) at = next(at);
    index_[at] = {.hash = header.hash, .slot = slot};
  }
}

}  // namespace freshet::engine
