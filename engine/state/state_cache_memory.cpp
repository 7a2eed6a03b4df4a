// How the cache keeps within its memory.

#include <algorithm>

#include <mimalloc.h>

#include "freshet/engine/state/backing_store.hpp"
#include "freshet/engine/state/state_cache.hpp"

namespace freshet::engine {
namespace {

// Of the limit, an eighth is for rows on their way to the store, and a sixteenth for the filter.
constexpr std::size_t buffer_share = 8;
constexpr std::size_t filter_share = 16;

/// A spill leaves this share of the room free, so that its writes are few and large.
constexpr std::size_t spill_share = 8;

/// Within a batch, memory is checked whenever a column has grown by this share of the limit.
constexpr std::size_t growth_share = 16;
constexpr std::size_t least_growth_step = std::size_t{8} << 10;

constexpr std::size_t subtract_or_zero(std::size_t from, std::size_t amount) {
  return from - std::min(from, amount);
}

}  // namespace

std::size_t StateCache::limit() const {
  return std::min(memory_.limit(), budget_.state_cache_limit());
}

std::size_t StateCache::slot_bytes() const { return KeyTable::slot_bytes + columns_.cell_bytes(); }

std::size_t StateCache::heap_bytes() const { return keys_.heap_bytes() + columns_.heap_bytes(); }

bool StateCache::account() {
  const std::size_t held = (keys_.capacity() * slot_bytes()) + heap_bytes() + absent_.bytes();
  memory_.resize(held + (held / (buffer_share - 1)));
  const std::size_t limit = this->limit();
  store_.set_buffer_bytes(limit / buffer_share);
  growth_step_ = std::max(limit / growth_share, least_growth_step);
  return memory_.size() <= limit;
}

bool StateCache::spill() {
  const std::size_t limit = this->limit();
  absent_.fit(limit / filter_share);
  const std::size_t room = subtract_or_zero(
      limit, (limit / buffer_share) + absent_.bytes() + (slots_per_page * slot_bytes()));
  const std::size_t affordable =
      room / (slot_bytes() + (heap_bytes() / std::max<std::size_t>(keys_.size(), 1)) + 1);
  const std::size_t capacity = std::min(whole_pages(affordable), keys_.capacity());
  const std::vector<Slot> victims =
      choose_victims(capacity, affordable - (affordable / spill_share));
  evict(victims);
  columns_.tidy();

  const bool progressed = !victims.empty() || capacity < keys_.capacity();
  keys_.shrink(capacity);
  columns_.resize(capacity);
  // The allocator would sit on freed pages for a second, in which the cache refills beside them.
  if (progressed) mi_collect(/*force=*/true);
  return progressed;
}

/// Takes all keys from `capacity` on, and then those that have gone longest unused, as a clock
/// hand finds them, until `keep` are left.
std::vector<Slot> StateCache::choose_victims(std::size_t capacity, std::size_t keep) {
  std::vector<Slot> victims;
  for (auto slot = static_cast<Slot>(capacity); slot < keys_.capacity(); ++slot) {
    if (keys_[slot].in_use) victims.push_back(slot);
  }
  std::vector<bool> chosen(capacity);
  for (; keys_.size() - victims.size() > keep; ++clock_hand_) {
    if (clock_hand_ >= capacity) clock_hand_ = 0;
    KeyHeader& header = keys_[clock_hand_];
    if (header.referenced) {
      header.referenced = false;
    } else if (header.in_use && !chosen[clock_hand_]) {
      chosen[clock_hand_] = true;
      victims.push_back(clock_hand_);
    }
  }
  return victims;
}

void StateCache::shed_if_full(StateColumn& column) {
  if (account()) return;
  std::vector<Slot> slots;
  for (Slot slot = 0; slot < keys_.capacity(); ++slot) {
    if (keys_[slot].states > 0) slots.push_back(slot);
  }
  // The selected key may be in the middle of a change to another of its states.
  const bool changing = keys_[selected_].changed_in == epoch_;
  write_through(slots);
  if (changing) touch();
  for (const Slot slot : slots) column.shed(slot);
  column.tidy();
  mi_collect(/*force=*/true);
}

void StateCache::write_through(std::span<const Slot> slots) {
  // They may be newer than a snapshot in progress, which therefore goes first.
  while (save_some_frozen()) {
  }
  for (const Slot slot : slots) {
    if (keys_[slot].changed_in != Epoch::clean) save(slot);
  }
  store_.drain();
}

void StateCache::evict(std::span<const Slot> victims) {
  write_through(victims);
  forget_deleted();

  absent_.fit(limit() / filter_share);
  std::size_t spilled = 0;
  for (const Slot slot : victims) {
    if (keys_[slot].states > 0) {
      absent_.add(key_hash(key(slot)));
      ++spilled;
    }
    columns_.evict(slot);
    keys_.erase(slot);
  }
  budget_.count_spilled_keys(spilled);
  free_empty();
}

bool StateCache::warm(const KeyColumn& keys, std::span<const std::string_view> rows) {
  account();
  if (memory_.size() > limit() / 4 * 3) {
    absent_.fit(limit() / filter_share);
    for (const std::uint64_t hash : keys.hashes()) absent_.add(hash);
    return false;
  }
  std::vector<Slot> slots;
  find_or_add(keys, slots);
  for (std::size_t i = 0; i < slots.size(); ++i) load(slots[i], rows[i]);
  return true;
}

}  // namespace freshet::engine
