#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>

#include "freshet/api/state/typed_column.hpp"

namespace freshet::detail {

/// The column behind ValueState. A value lies in its key's row.
template <class V>
class ValueColumn final : public TypedColumn<std::optional<V>> {
 public:
  ValueColumn(engine::StateCache& cache, std::string_view name,
              std::optional<TimeDomain> stamps = {})
      : ValueColumn::TypedColumn(cache, format_of<V>(name, "value", stamps)) {}

  /// Null if there is none.
  const V* find() {
    const std::optional<V>& held = this->selected_cell();
    return held ? &*held : nullptr;
  }

  void update(V&& value) {
    const engine::Slot slot = this->touch();
    std::optional<V>& held = this->cell(slot);
    if (!held) this->cache().cell_filled(slot);
    this->count_heap(heap_size(held), heap_size(value));
    held.emplace(std::move(value));  // Assigning could keep the old value's memory.
  }

  template <class Function>
  auto upsert(Function&& function) {
    const engine::Slot slot = this->touch();
    std::optional<V>& held = this->cell(slot);
    const std::size_t before = heap_size(held);
    const bool fresh = !held;
    if (fresh) {
      held.emplace();
      this->cache().cell_filled(slot);
    }
    const typename ValueColumn::Loan loan(*this);
    const Finally recount([&] { this->count_heap(before, heap_size(held)); });
    return std::forward<Function>(function)(*held, fresh);
  }

  void clear() {
    if (find() == nullptr) return;
    const engine::Slot slot = this->touch();
    evict(slot);
    this->cache().cell_emptied(slot);
  }

  engine::FormatId save(engine::Slot slot, ByteWriter& part) override {
    if (const std::optional<V>& held = this->cell(slot)) freshet::encode(*held, part);
    return this->id();
  }

  void load(engine::Slot slot, engine::FormatId format, std::string_view part) override {
    ByteReader in(part);
    const V& loaded = this->cell(slot).emplace(this->template read<V>(in, format));
    this->count_heap(0, heap_size(loaded));
  }

  void evict(engine::Slot slot) override {
    this->count_heap(heap_size(this->cell(slot)), 0);
    this->cell(slot).reset();
  }
};

}  // namespace freshet::detail
