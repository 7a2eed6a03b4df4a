#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "freshet/api/state/typed_column.hpp"

namespace freshet::detail {

/// A list is its chunks, which never change, and then a short tail that lies in its key's row.
template <class T>
struct ListCell {
  /// The elements that follow the cold chunks.
  std::vector<T> cached;
  /// How many of those are in chunks too.
  std::size_t chunked = 0;
  /// The number of the first chunk. Numbers may wrap around.
  std::uint32_t first_chunk = 0;
  std::uint32_t chunks = 0;
  /// The first chunks, which are not in memory.
  std::uint32_t cold_chunks = 0;
  /// The chunks before the first, which the store has yet to delete.
  std::uint32_t stale_chunks = 0;

  [[nodiscard]] bool empty() const { return cached.empty() && chunks == 0; }
};

/// The column behind ListState. Adding never reads, and reading streams the cold chunks.
template <class T>
class ListColumn final : public TypedColumn<ListCell<T>> {
 public:
  ListColumn(engine::StateCache& cache, std::string_view name,
             std::optional<TimeDomain> stamps = {})
      : ListColumn::TypedColumn(cache, format_of<T>(name, "list", stamps)) {}

  bool is_empty() { return this->selected_cell().empty(); }

  void add(T&& element) {
    const engine::Slot slot = this->touch();
    ListCell<T>& list = this->cell(slot);
    if (list.empty()) this->cache().cell_filled(slot);
    append(list, std::move(element));
    this->make_room();
  }

  /// Calls `visit(const T&)` on the elements for as long as it returns true.
  template <class Visit>
  void scan(Visit visit) {
    const engine::Slot slot = this->cache().selected();
    const ListCell<T>& list = this->cell(slot);
    const typename ListColumn::Loan loan(*this);
    if (!scan_cold(slot, list, [&](const T& element) { return visit(element); })) return;
    for (const T& element : list.cached) {
      if (!visit(element)) return;
    }
  }

  template <class Function>
  void for_each(Function&& function) {
    scan([&](const T& element) {
      function(element);
      return true;
    });
  }

  /// Keeps the elements for which `keep(T&)`, which may change them, returns true.
  template <class Keep>
  void rewrite(Keep keep) {
    if (is_empty()) return;
    const engine::Slot slot = this->touch();
    ListCell<T>& list = this->cell(slot);
    ListCell<T> old = std::exchange(list, {.first_chunk = list.first_chunk + list.chunks});
    const std::size_t old_bytes = bytes_of(old.cached);
    const auto take = [&](T element) {
      if (keep(element)) {
        append(list, std::move(element));
        this->make_room();
      }
      return true;
    };
    scan_cold(slot, old, take);
    for (auto&& element : old.cached) take(std::move(element));
    this->count_heap(old_bytes, 0);
    list.stale_chunks = old.stale_chunks + old.chunks;
    if (list.empty()) this->cache().cell_emptied(slot);
  }

  void clear() {
    if (is_empty()) return;
    const engine::Slot slot = this->touch();
    ListCell<T>& list = this->cell(slot);
    this->count_heap(bytes_of(list.cached), 0);
    list = {.first_chunk = list.first_chunk + list.chunks,
            .stale_chunks = list.stale_chunks + list.chunks};
    this->cache().cell_emptied(slot);
  }

  engine::FormatId save(engine::Slot slot, ByteWriter& part) override {
    ListCell<T>& list = this->cell(slot);
    for (; list.stale_chunks > 0; --list.stale_chunks) {
      this->element_rows(slot).erase(chunk_name(list.first_chunk - list.stale_chunks));
    }
    if (list.empty()) {
      list.first_chunk = 0;
      return this->id();
    }

    start_chunk();
    for (std::size_t next = list.chunked; next < list.cached.size();) {
      const T& element = std::as_const(list.cached)[next++];
      freshet::encode(element, chunk_);
      if (chunk_.size() < chunk_bytes) continue;
      this->element_rows(slot).put(chunk_name(list.first_chunk + list.chunks++), chunk_.view());
      list.chunked = next;
      start_chunk();
    }
    part.write_varint((std::uint64_t{list.first_chunk} << 32) | list.chunks);
    part.write_raw(chunk_.view().substr(sizeof(engine::FormatId)));
    return this->id();
  }

  void load(engine::Slot slot, engine::FormatId format, std::string_view part) override {
    ListCell<T>& list = this->cell(slot);
    ByteReader in(part);
    const std::uint64_t chunks = in.read_varint();
    list.first_chunk = static_cast<std::uint32_t>(chunks >> 32);
    list.cold_chunks = list.chunks = static_cast<std::uint32_t>(chunks);
    while (!in.at_end()) append(list, this->template read<T>(in, format));
  }

  void evict(engine::Slot slot) override {
    this->count_heap(bytes_of(std::exchange(this->cell(slot), {}).cached), 0);
  }

  void shed(engine::Slot slot) override {
    ListCell<T>& list = this->cell(slot);
    if (list.chunked == 0) return;
    const std::size_t before = bytes_of(list.cached);
    const auto tail =
        list.cached.begin() + static_cast<std::ptrdiff_t>(std::exchange(list.chunked, 0));
    list.cached =
        std::vector<T>(std::make_move_iterator(tail), std::make_move_iterator(list.cached.end()));
    list.cold_chunks = list.chunks;
    this->count_heap(before, bytes_of(list.cached));
  }

  void tidy() override { largest_ = 0; }

  /// Includes the room that the largest list needs when it next doubles.
  [[nodiscard]] std::size_t heap_bytes() const override {
    return ListColumn::TypedColumn::heap_bytes() + (2 * largest_);
  }

 private:
  static constexpr std::size_t chunk_bytes = 4096;

  static std::string chunk_name(std::uint32_t chunk) { return to_bytes(std::byteswap(chunk)); }

  static std::size_t bytes_of(const std::vector<T>& elements) {
    std::size_t bytes = elements.capacity() * sizeof(T);
    if constexpr (owns_heap<T>) {
      for (const T& element : elements) bytes += heap_size(element);
    }
    return bytes;
  }

  /// Returns whether `visit(T&&)` always returned true.
  template <class Visit>
  bool scan_cold(engine::Slot slot, const ListCell<T>& list, Visit visit) {
    for (std::uint32_t chunk = 0; chunk < list.cold_chunks; ++chunk) {
      const auto row = this->element_rows(slot).get(chunk_name(list.first_chunk + chunk));
      if (!row) throw_missing_element(this->format().name);
      ByteReader in(*row);
      for (const auto format = in.read_fixed<engine::FormatId>(); !in.at_end();) {
        if (!visit(this->template read<T>(in, format))) return false;
      }
    }
    return true;
  }

  void start_chunk() {
    chunk_.clear();
    chunk_.write_fixed(this->id());
  }

  void append(ListCell<T>& list, T&& element) {
    const std::size_t before = list.cached.capacity() * sizeof(T);
    const std::size_t owned = heap_size(element);
    list.cached.push_back(std::move(element));
    const std::size_t after = list.cached.capacity() * sizeof(T);
    this->count_heap(before, after + owned);
    this->count_growth(sizeof(T) + owned);
    largest_ = std::max(largest_, after);
  }

  ByteWriter chunk_;
  /// The largest array that was added to since the last evictions, in bytes.
  std::size_t largest_ = 0;
};

}  // namespace freshet::detail
