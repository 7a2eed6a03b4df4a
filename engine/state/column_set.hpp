#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "freshet/engine/base/bytes.hpp"
#include "freshet/engine/state/state_column.hpp"

namespace freshet::engine {

/// All the states of one subtask, and every format in which they may be stored. A state that was
/// restored and is not declared yet is kept as bytes.
class ColumnSet {
 public:
  /// The declared state of that name, or null.
  [[nodiscard]] StateColumn* find(std::string_view name) const {
    for (StateColumn* column : declared_) {
      if (column->format().name == name) return column;
    }
    return nullptr;
  }

  /// Adds a state whose name is not declared yet, and hands it what was restored under that name.
  /// Throws Error if it cannot read that.
  void declare(std::unique_ptr<StateColumn> column);
  /// Makes a column and declares it.
  template <class Column, class... Arguments>
  [[gnu::noinline]] Column& add(Arguments&&... arguments) {
    auto column = std::make_unique<Column>(std::forward<Arguments>(arguments)...);
    Column& added = *column;
    declare(std::move(column));
    return added;
  }
  /// Learns of a format that restored rows may have. Throws Error as declare() does.
  void add_restored(const StateFormat& format);

  [[nodiscard]] std::vector<StateFormat> formats() const;

  /// Whether values of that state may lie in a format with other stamps than the declared one.
  [[nodiscard]] bool has_other_stamps(const StateFormat& declared) const;
  /// Notes that all those have been changed, so that snapshots begun from now on hold none.
  void retire_other_stamps(const StateFormat& declared);
  void begin_snapshot();

  /// Writes the value of a key's row, which is empty if all its states are.
  void save(Slot slot, ByteWriter& row);
  /// Fills a key's cells from its row, and returns how many it filled.
  std::size_t load(Slot slot, std::string_view row);

  // Each does for all columns what StateColumn's does for one.
  void evict(Slot slot);
  void tidy();
  void resize(std::size_t slots);
  void prefetch(std::span<const Slot> slots) const;
  void prefetch_heap(std::span<const Slot> slots);
  [[nodiscard]] std::size_t cell_bytes() const;
  [[nodiscard]] std::size_t heap_bytes() const;

 private:
  enum class Use : std::uint8_t { stored, retired, unlisted };

  struct KnownFormat {
    StateFormat format;
    /// Its state's place in `columns_`.
    std::size_t column;
    Use use = Use::stored;
  };

  [[nodiscard]] std::size_t place_of(std::string_view name) const;
  void add_format(const StateFormat& format, std::size_t column);

  std::vector<std::unique_ptr<StateColumn>> columns_;
  std::vector<StateColumn*> declared_;
  std::map<FormatId, KnownFormat> formats_;
  std::size_t slots_ = 0;
  ByteWriter part_;
};

}  // namespace freshet::engine
