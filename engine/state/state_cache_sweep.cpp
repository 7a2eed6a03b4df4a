// How the cache goes through all keys. Only keys that have been visited are evicted meanwhile, so
// none is met twice or missed.

#include <vector>

#include "freshet/engine/state/backing_store.hpp"
#include "freshet/engine/state/row_layout.hpp"
#include "freshet/engine/state/state_cache.hpp"

namespace freshet::engine {

void StateCache::for_each_key(const std::function<void()>& visit) {
  if (absent_.bytes() > 0 && store_.is_open()) visit_absent_keys(visit);
  visit_cached_keys(visit);
  release();
}

void StateCache::visit_absent_keys(const std::function<void()>& visit) {
  KeyColumn keys;
  std::vector<Slot> slots;
  std::vector<Slot> visited;
  scan_politely(store_.reader(), rows::group_start(rows::Section::keys, 0),
                rows::group_start(rows::Section::keys, key_group_count), [&](auto page) {
                  keys.clear();
                  for (const StateStore::Row& row : page)
                    keys.push_back(rows::key_of_key_row(row.key));
                  keys.seal();
                  find_or_add(keys, slots);
                  visited.clear();
                  for (const std::uint32_t row : added_) {
                    load(slots[row], page[row].value);
                    select(visited.emplace_back(slots[row]));
                    visit();
                  }
                  if (visited.empty()) return;
                  evict(visited);
                });
}

void StateCache::visit_cached_keys(const std::function<void()>& visit) {
  Slot evicted_below = 0;
  for (Slot slot = 0; slot < keys_.capacity();) {
    if (keys_[slot].states > 0) {
      select(slot);
      visit();
    }
    if (++slot % slots_per_page != 0 || account()) continue;
    std::vector<Slot> victims;
    for (; evicted_below < slot; ++evicted_below) {
      if (keys_[evicted_below].in_use) victims.push_back(evicted_below);
    }
    evict(victims);
  }
}

}  // namespace freshet::engine
