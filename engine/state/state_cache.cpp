#include "freshet/engine/state/state_cache.hpp"

#include <utility>

#include "freshet/engine/base/error.hpp"
#include "freshet/engine/state/backing_store.hpp"
#include "freshet/engine/state/row_layout.hpp"

namespace freshet::engine {

StateCache::StateCache(BackingStore& store, MemoryBudget& memory)
    : store_(store), budget_(memory), memory_(memory) {
  account();
}

void StateCache::throw_no_key() {
  throw Error(
      "keyed state and timers can be used only while a record or a timer is being processed: "
      "there is no current key (a broadcast record has none: use apply_to_keyed_state())");
}

void StateCache::resolve(const KeyColumn& keys, std::vector<Slot>& slots) {
  find_or_add(keys, slots);
  for (const std::uint32_t row : added_) maybe_empty_.push_back(slots[row]);
  if (absent_.bytes() > 0) read_added(keys, slots);
}

void StateCache::find_or_add(const KeyColumn& keys, std::vector<Slot>& slots) {
  keys_.reserve(keys.size());
  columns_.resize(keys_.capacity());
  slots.resize(keys.size());
  added_.clear();
  keys_.find_or_add(keys, slots, added_);
  if (keys_.is_large()) columns_.prefetch_heap(slots);
}

void StateCache::prefetch(std::span<const Slot> slots) {
  for (const Slot slot : slots) __builtin_prefetch(&keys_[slot]);
  columns_.prefetch(slots);
}

void StateCache::read_added(const KeyColumn& keys, std::span<const Slot> slots) {
  std::erase_if(added_,
                [&](std::uint32_t row) { return !absent_.may_contain(keys.hashes()[row]); });
  if (added_.empty()) return;
  std::vector<std::string> wanted;
  wanted.reserve(added_.size());
  for (const std::uint32_t row : added_) wanted.emplace_back(rows::key_row(keys[row], row_key_));
  auto found = store_.reader().get(wanted);
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (const auto row = std::move(found[i])) load(slots[added_[i]], *row);
  }
}

void StateCache::load(Slot slot, std::string_view row) {
  keys_[slot].states = static_cast<std::uint16_t>(columns_.load(slot, row));
  keys_[slot].stored = true;
}

void StateCache::save(Slot slot) {
  KeyHeader& header = keys_[slot];
  row_.clear();
  columns_.save(slot, row_);
  if (header.states > 0) {
    store_.write({.key = rows::key_row(key(slot), row_key_), .value = row_.view()});
    header.stored = true;
  } else if (header.stored) {
    store_.write({.key = rows::key_row(key(slot), row_key_)});
    deleted_.push_back(slot);
  }
  header.changed_in = Epoch::clean;
}

void StateCache::release() {
  selected_ = no_slot;
  ++batch_number_;
  free_empty();
  while (!account() && spill()) {
  }
}

void StateCache::free_empty() {
  constexpr std::size_t lookahead = 16;
  for (std::size_t ahead = lookahead; const Slot slot : maybe_empty_) {
    if (ahead < maybe_empty_.size() && keys_.is_large()) {
      const Slot soon = maybe_empty_[ahead++];
      if (keys_[soon].states == 0) keys_.prefetch_for_erase(soon);
    }
    const KeyHeader& header = keys_[slot];
    if (header.in_use && header.states == 0 && !header.stored) keys_.erase(slot);
  }
  maybe_empty_.clear();
}

ElementRows StateCache::element_rows(Slot slot, const StateColumn& column) const {
  return {store_, rows::element_prefix(key(slot), column.format().name)};
}

void StateCache::freeze() {
  columns_.begin_snapshot();
  epoch_ = epoch_ == Epoch::odd ? Epoch::even : Epoch::odd;
  next_frozen_ = std::exchange(changed_, false) ? 0 : static_cast<Slot>(keys_.capacity());
}

bool StateCache::save_some_frozen() {
  if (!has_frozen()) return false;
  const std::size_t end = std::min<std::size_t>(next_frozen_ + 256, keys_.capacity());
  for (; next_frozen_ < end; ++next_frozen_) {
    const Epoch changed_in = keys_[next_frozen_].changed_in;
    if (changed_in != Epoch::clean && changed_in != epoch_) save(next_frozen_);
  }
  if (end < keys_.capacity()) return true;
  next_frozen_ = no_slot;
  store_.begin_checkpoint();
  return false;
}

void StateCache::forget_deleted() {
  for (const Slot slot : std::exchange(deleted_, {})) {
    KeyHeader& header = keys_[slot];
    if (header.states > 0 || header.changed_in != Epoch::clean) continue;
    header.stored = false;
    maybe_empty_.push_back(slot);
  }
}

}  // namespace freshet::engine
