#include "freshet/engine/state/column_set.hpp"

#include <algorithm>
#include <format>
#include <ranges>
#include <string>
#include <utility>

#include "freshet/engine/base/error.hpp"

namespace freshet::engine {
namespace {

struct RawCell {
  FormatId format = 0;
  std::string part;
};

/// Carries a restored state that is not declared. Its lists' and maps' own rows are not touched.
class RawColumn final : public CellColumn<RawCell> {
 public:
  using CellColumn::CellColumn;

  FormatId save(Slot slot, ByteWriter& part) override {
    part.write_raw(cell(slot).part);
    return cell(slot).format;
  }

  void load(Slot slot, FormatId format, std::string_view part) override {
    cell(slot) = {.format = format, .part = std::string(part)};
    count_heap(0, part.size());
  }

  void evict(Slot slot) override { count_heap(std::exchange(cell(slot), {}).part.size(), 0); }
};

void check_readable(StateColumn& column, const StateFormat& stored) {
  const StateFormat& declared = column.format();
  if (stored == declared) return;
  if (stored.kind != declared.kind) {
    throw Error(std::format("the state '{}' was stored as {} state and is declared as {} state",
                            stored.name, stored.kind, declared.kind));
  }
  if (stored.key_type != declared.key_type) {
    throw Error(std::format("the map state '{}' was stored with another key type", stored.name));
  }
  column.accept(stored);
}

bool differ_in_stamps(const StateFormat& stored, const StateFormat& declared) {
  return stored.name == declared.name && stored.stamps != declared.stamps;
}

}  // namespace

void ColumnSet::declare(std::unique_ptr<StateColumn> column) {
  const std::size_t place = place_of(column->format().name);
  for (const auto& [id, known] : formats_) {
    if (known.column == place) check_readable(*column, known.format);
  }
  add_format(column->format(), place);
  column->resize(slots_);
  if (place == columns_.size()) {
    columns_.push_back(std::move(column));
  } else {
    for (Slot slot = 0; slot < slots_; ++slot) {
      part_.clear();
      const FormatId format = columns_[place]->save(slot, part_);
      if (part_.size() > 0) column->load(slot, format, part_.view());
    }
    columns_[place] = std::move(column);
  }
  declared_.push_back(columns_[place].get());
}

void ColumnSet::add_restored(const StateFormat& format) {
  if (StateColumn* declared = find(format.name)) check_readable(*declared, format);
  const std::size_t place = place_of(format.name);
  add_format(format, place);
  if (place == columns_.size()) {
    columns_.emplace_back(std::make_unique<RawColumn>(format))->resize(slots_);
  }
}

std::size_t ColumnSet::place_of(std::string_view name) const {
  std::size_t place = 0;
  while (place < columns_.size() && columns_[place]->format().name != name) ++place;
  return place;
}

void ColumnSet::add_format(const StateFormat& format, std::size_t column) {
  constexpr std::size_t most_states = 1024;
  if (column >= most_states) {
    throw Error(std::format("the state '{}' is one too many: an operator may have {} keyed states",
                            format.name, most_states));
  }
  const KnownFormat& known = formats_.try_emplace(format.id(), format, column).first->second;
  if (known.format != format) {
    throw Error(std::format("the states '{}' and '{}' have the same hash: rename the newer one",
                            known.format.name, format.name));
  }
}

std::vector<StateFormat> ColumnSet::formats() const {
  std::vector<StateFormat> formats;
  formats.reserve(formats_.size());
  for (const auto& [id, known] : formats_) {
    if (known.use != Use::unlisted) formats.push_back(known.format);
  }
  return formats;
}

bool ColumnSet::has_other_stamps(const StateFormat& declared) const {
  return std::ranges::any_of(formats_ | std::views::values, [&](const KnownFormat& known) {
    return known.use == Use::stored && differ_in_stamps(known.format, declared);
  });
}

void ColumnSet::retire_other_stamps(const StateFormat& declared) {
  for (auto& [id, known] : formats_) {
    if (differ_in_stamps(known.format, declared)) known.use = Use::retired;
  }
}

void ColumnSet::begin_snapshot() {
  for (auto& [id, known] : formats_) {
    if (known.use == Use::retired) known.use = Use::unlisted;
  }
}

void ColumnSet::save(Slot slot, ByteWriter& row) {
  for (const auto& column : columns_) {
    part_.clear();
    const FormatId format = column->save(slot, part_);
    if (part_.size() == 0) continue;
    row.write_fixed(format);
    row.write_string(part_.view());
  }
}

std::size_t ColumnSet::load(Slot slot, std::string_view row) {
  std::size_t filled = 0;
  for (ByteReader in(row); !in.at_end(); ++filled) {
    const auto known = formats_.find(in.read_fixed<FormatId>());
    if (known == formats_.end()) {
      throw Error("stored state is damaged: a row has a format that its checkpoint does not list");
    }
    columns_[known->second.column]->load(slot, known->first, in.read_string());
  }
  return filled;
}

void ColumnSet::evict(Slot slot) {
  for (const auto& column : columns_) column->evict(slot);
}

void ColumnSet::tidy() {
  for (const auto& column : columns_) column->tidy();
}

void ColumnSet::resize(std::size_t slots) {
  if (std::exchange(slots_, slots) == slots) return;
  for (const auto& column : columns_) column->resize(slots);
}

void ColumnSet::prefetch(std::span<const Slot> slots) const {
  for (const StateColumn* column : declared_) column->prefetch(slots);
}

void ColumnSet::prefetch_heap(std::span<const Slot> slots) {
  for (StateColumn* column : declared_) column->prefetch_heap(slots);
}

std::size_t ColumnSet::cell_bytes() const {
  std::size_t bytes = 0;
  for (const auto& column : columns_) bytes += column->cell_bytes();
  return bytes;
}

std::size_t ColumnSet::heap_bytes() const {
  std::size_t bytes = 0;
  for (const auto& column : columns_) bytes += column->heap_bytes();
  return bytes;
}

}  // namespace freshet::engine
