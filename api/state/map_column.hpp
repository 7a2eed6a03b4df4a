#pragma once

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "freshet/api/state/typed_column.hpp"
#include "freshet/engine/state/block_map.hpp"
#include "freshet/engine/state/key_order.hpp"

namespace freshet::detail {

/// An encoded key. These sort as in the store, so a map's order does not depend on what is cached.
struct MapKey {
  MapKey() = default;
  explicit MapKey(std::string_view encoded)
      : start(engine::leading_bytes(encoded)), bytes(encoded) {}

  auto operator<=>(const MapKey&) const = default;

  std::uint64_t start = 0;
  std::string bytes;
};

template <class V>
struct MapEntry {
  /// Nothing hides a row that was removed.
  std::optional<V> value;
  bool changed = false;
  /// Whether the store has, or had, a row for it.
  bool stored = false;
};

template <class V>
struct MapContent {
  std::size_t size = 0;
  /// How many entries are only in the store.
  std::size_t cold = 0;
  engine::BlockMap<MapKey, MapEntry<V>> cached;
  bool stored = false;
};

template <class V>
struct MapCell {
  /// Null rather than empty.
  std::unique_ptr<MapContent<V>> content;
  /// Whether the store still has the rows of a map that was cleared.
  bool stale_rows = false;
};

/// The column behind MapState. Each entry is a row, read on demand; the key's row has their count.
/// While the column is lent, no entry is added to the cache or taken from it.
template <class K, class V>
class MapColumn final : public TypedColumn<MapCell<V>> {
 public:
  MapColumn(engine::StateCache& cache, std::string_view name, std::optional<TimeDomain> stamps = {})
      : MapColumn::TypedColumn(cache, format_of<V>(name, "map", stamps, descriptor_of<K>())) {}

  std::size_t size() {
    const auto& content = this->selected_cell().content;
    return content ? content->size : 0;
  }

  bool is_empty() { return !this->selected_cell().content; }

  /// The pointer lasts until the next use of any state or timer.
  const V* find(const K& key) {
    const engine::Slot slot = this->cache().selected();
    if (!this->cell(slot).content) return nullptr;
    if (!this->is_lent()) this->make_room();
    const Entry* entry = find_entry(slot, encoded(key));
    return entry != nullptr && entry->value ? &*entry->value : nullptr;
  }

  /// Calls `function(const V&)` on the key's value, and returns whether there is one. It takes
  /// nothing into the cache.
  template <class Function>
  bool peek(const K& key, Function&& function) {
    const engine::Slot slot = this->cache().selected();
    const auto& map = this->cell(slot).content;
    if (!map) return false;
    const MapKey name = encoded(key);
    const Entry* entry = map->cached.find(name);
    Entry cold;
    if (entry == nullptr) entry = &(cold = read_cold(slot, name));
    if (!entry->value) return false;
    const typename MapColumn::Loan loan(*this);
    std::forward<Function>(function)(*entry->value);
    return true;
  }

  template <class Function>
  auto modify(const K& key, Function&& function) {
    Entry& entry = entry_to_change(key);
    const std::size_t before = heap_size(entry.value);
    V& value = entry.value ? *entry.value : entry.value.emplace();
    const typename MapColumn::Loan loan(*this);
    const Finally recount([&] {
      count_change(before, heap_size(value));
      entry.changed = true;  // The function's use of other states may have saved this one.
    });
    return std::forward<Function>(function)(value);
  }

  void put(const K& key, V&& value) {
    Entry& entry = entry_to_change(key);
    count_change(heap_size(entry.value), heap_size(value));
    entry.value.emplace(std::move(value));
  }

  void remove(const K& key) {
    if (find(key) == nullptr) return;
    if (size() == 1) {
      clear();
      return;
    }
    Content& map = *this->cell(this->touch()).content;
    const MapKey name = encoded(key);
    Entry& entry = *map.cached.find(name);
    this->count_heap(heap_size(entry.value), 0);
    entry.value.reset();
    entry.changed = true;
    --map.size;
    if (entry.stored) return;
    const std::size_t before = map.cached.heap_bytes() + heap_size(name.bytes);
    map.cached.erase(name);
    this->count_heap(before, map.cached.heap_bytes());
  }

  void clear() {
    if (size() == 0) return;
    const engine::Slot slot = this->touch();
    MapCell<V>& cell = this->cell(slot);
    const bool stale_rows = cell.stale_rows || cell.content->stored;
    evict(slot);
    cell.stale_rows = stale_rows;
    this->cache().cell_emptied(slot);
  }

  template <class Function>
  void for_each(Function&& function) {
    scan({}, [&](std::string_view name, const V& value) {
      const K key = from_bytes<K>(name);
      function(key, value);
      return true;
    });
  }

  /// Calls `visit(encoded_key, const V&)` on the entries from `first` on, for as long as it returns
  /// true. It merges the store's rows into what is cached.
  template <class Visit>
  void scan(std::string_view first, Visit visit) {
    const engine::Slot slot = this->cache().selected();
    if (!this->cell(slot).content) return;
    if (!this->is_lent()) this->make_room();
    Content& map = warmed(slot);
    const typename MapColumn::Loan loan(*this);
    const auto offer = [&](std::string_view name, const Entry& entry) {
      return !entry.value || visit(name, *entry.value);
    };
    auto next = map.cached.cursor(MapKey(first));
    const auto merge = [&](std::string_view name, std::string_view row) {
      for (; !next.done() && next->key.bytes < name; next.advance()) {
        if (!offer(next->key.bytes, next->value)) return false;
      }
      return (!next.done() && next->key.bytes == name) || offer(name, read_row(row));
    };
    if (map.cold > 0 && !this->element_rows(slot).scan(first, merge)) return;
    while (!next.done() && offer(next->key.bytes, next->value)) next.advance();
  }

  engine::FormatId save(engine::Slot slot, ByteWriter& part) override {
    MapCell<V>& cell = this->cell(slot);
    if (std::exchange(cell.stale_rows, false)) this->element_rows(slot).erase_all();
    if (!cell.content) return this->id();

    Content& map = *cell.content;
    const engine::ElementRows rows = this->element_rows(slot);
    for (auto next = map.cached.cursor(); !next.done(); next.advance()) {
      if (next->value.changed) save_entry(rows, next->key.bytes, next->value);
    }
    // A removed entry has a row to hide only for as long as the store is read.
    if (map.cold == 0 && !this->is_lent()) forget_removed(map);
    map.stored = true;
    part.write_varint(map.size);
    return this->id();
  }

  void load(engine::Slot slot, engine::FormatId /*format*/, std::string_view part) override {
    Content& map = make_content(slot);
    map.cold = map.size = ByteReader(part).read_varint();
    map.stored = true;
  }

  void evict(engine::Slot slot) override {
    const MapCell<V> cell = std::exchange(this->cell(slot), {});
    if (!cell.content) return;
    this->count_heap(sizeof(Content) + cached_bytes(*cell.content), 0);
  }

  void shed(engine::Slot slot) override {
    if (!this->cell(slot).content) return;
    Content& map = *this->cell(slot).content;
    this->count_heap(cached_bytes(map), 0);
    map.cached = {};
    map.cold = map.size;
  }

  void prefetch_heap(std::span<const engine::Slot> slots) override {
    for (const engine::Slot slot : slots) __builtin_prefetch(this->cell(slot).content.get());
    for (const engine::Slot slot : slots) {
      if (const auto& map = this->cell(slot).content) map->cached.prefetch();
    }
  }

 private:
  using Entry = MapEntry<V>;
  using Content = MapContent<V>;

  static std::size_t cached_bytes(Content& map) {
    std::size_t bytes = map.cached.heap_bytes();
    for (auto next = map.cached.cursor(); !next.done(); next.advance()) {
      bytes += heap_size(next->key.bytes) + heap_size(next->value.value);
    }
    return bytes;
  }

  void count_change(std::size_t before, std::size_t after) {
    this->count_heap(before, after);
    this->count_growth(after - std::min(before, after));
  }

  MapKey encoded(const K& key) {
    bytes_.clear();
    freshet::encode(key, bytes_);
    return MapKey(bytes_.view());
  }

  Content& make_content(engine::Slot slot) {
    this->count_heap(0, sizeof(Content));
    return *(this->cell(slot).content = std::make_unique<Content>());
  }

  Entry& remember(Content& map, const MapKey& name, Entry entry) {
    const std::size_t before = map.cached.heap_bytes();
    Entry& kept = map.cached.insert(name, std::move(entry));
    count_change(before, map.cached.heap_bytes() + heap_size(name.bytes) + heap_size(kept.value));
    return kept;
  }

  void forget_removed(Content& map) {
    std::size_t before = map.cached.heap_bytes();
    map.cached.erase_if([&](const auto& item) {
      if (!item.value.value) before += heap_size(item.key.bytes);
      return !item.value.value;
    });
    this->count_heap(before, map.cached.heap_bytes());
  }

  [[nodiscard]] Entry read_row(std::string_view row) const {
    ByteReader in(row);
    const auto format = in.read_fixed<engine::FormatId>();
    return {.value = std::optional<V>(std::in_place, this->template read<V>(in, format)),
            .stored = true};
  }

  /// For an entry that is not cached. It has no value if the store has none.
  Entry read_cold(engine::Slot slot, const MapKey& name) {
    if (this->cell(slot).content->cold == 0) return {};
    const auto row = this->element_rows(slot).get(name.bytes);
    return row ? read_row(*row) : Entry();
  }

  /// Reads a small map whole on its first use, after which a miss costs no read.
  Content& warmed(engine::Slot slot) {
    constexpr std::size_t most_entries = 64;
    constexpr std::size_t most_bytes = std::size_t{64} << 10;
    Content& map = *this->cell(slot).content;
    if (map.cold == 0 || map.cold > most_entries || !map.cached.empty() || this->is_lent())
      return map;
    std::size_t bytes = 0;
    const bool whole =
        this->element_rows(slot).scan({}, [&](std::string_view name, std::string_view row) {
          remember(map, MapKey(name), read_row(row));
          --map.cold;
          bytes += row.size();
          return bytes < most_bytes;
        });
    if (whole && map.cold != 0) throw_missing_element(this->format().name);
    return map;
  }

  Entry* find_entry(engine::Slot slot, const MapKey& name) {
    Content& map = warmed(slot);
    Entry* cached = map.cached.find(name);
    if (cached != nullptr || map.cold == 0) return cached;
    Entry cold = read_cold(slot, name);
    if (!cold.value) return nullptr;
    if (this->is_lent()) return &(uncached_ = std::move(cold));
    --map.cold;
    return &remember(map, name, std::move(cold));
  }

  /// The caller gives the entry a value.
  Entry& entry_to_change(const K& key) {
    const engine::Slot slot = this->touch();
    this->make_room();
    if (!this->cell(slot).content) {
      make_content(slot);
      this->cache().cell_filled(slot);
    }
    Content& map = *this->cell(slot).content;
    const MapKey name = encoded(key);
    Entry* found = find_entry(slot, name);
    Entry& entry = found != nullptr ? *found : remember(map, name, {});
    if (!entry.value) ++map.size;
    entry.changed = true;
    return entry;
  }

  void save_entry(const engine::ElementRows& rows, std::string_view name, Entry& entry) {
    if (entry.value) {
      bytes_.clear();
      bytes_.write_fixed(this->id());
      freshet::encode(*entry.value, bytes_);
      rows.put(name, bytes_.view());
    } else {
      rows.erase(name);
    }
    entry.changed = false;
    entry.stored = true;
  }

  ByteWriter bytes_;
  Entry uncached_;
};

}  // namespace freshet::detail
