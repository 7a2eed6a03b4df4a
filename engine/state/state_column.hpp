#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "freshet/engine/base/bytes.hpp"
#include "freshet/engine/base/time.hpp"
#include "freshet/engine/state/slot_array.hpp"

namespace freshet::engine {

/// Stands for a StateFormat in stored rows. It is a hash, so all subtasks agree on it.
using FormatId = std::uint32_t;

/// How one named state was encoded by one version of a job.
struct StateFormat {
  std::string name;
  /// "value", "list", "map" or "timers".
  std::string kind;
  /// The descriptor of a map's key type, which may never change.
  std::string key_type;
  /// The descriptor of the values' type.
  std::string value_type;
  /// Set if each value follows a timestamp of this domain, as under a time to live.
  std::optional<TimeDomain> stamps;

  /// The kind and the stamps in one word, as in a checkpoint: "list", or "list/event-time".
  [[nodiscard]] std::string stored_kind() const;
  void set_stored_kind(std::string_view stored);

  [[nodiscard]] FormatId id() const;
  bool operator==(const StateFormat&) const = default;
};

/// One named state of all the keys in memory: a cell for each slot.
class StateColumn {
 public:
  explicit StateColumn(StateFormat format) : format_(std::move(format)), id_(format_.id()) {}
  StateColumn(const StateColumn&) = delete;
  StateColumn& operator=(const StateColumn&) = delete;
  virtual ~StateColumn() = default;

  [[nodiscard]] const StateFormat& format() const { return format_; }
  [[nodiscard]] FormatId id() const { return id_; }

  /// Prepares to load values that were stored with another type. Throws Error if it cannot.
  virtual void accept(const StateFormat& /*older*/) {}

  /// Writes the cell's part of its key's row, and any rows of its own that have changed. Returns
  /// the format of that part, which is left empty if and only if the cell is.
  virtual FormatId save(Slot slot, ByteWriter& part) = 0;
  /// Fills an empty cell from what save() wrote.
  virtual void load(Slot slot, FormatId format, std::string_view part) = 0;
  /// Resets a cell whose content is in the store. A cell that was emptied and never saved gets no
  /// such call, so emptying must reset it.
  virtual void evict(Slot slot) = 0;
  /// Frees the part of a saved cell that has rows of its own. The key stays in memory.
  virtual void shed(Slot /*slot*/) {}
  /// Follows a round of evictions.
  virtual void tidy() {}

  virtual void resize(std::size_t slots) = 0;
  virtual void prefetch(std::span<const Slot> slots) const = 0;
  /// Prefetches what the cells point to, once they have arrived themselves.
  virtual void prefetch_heap(std::span<const Slot> /*slots*/) {}
  [[nodiscard]] virtual std::size_t cell_bytes() const = 0;
  /// The memory that it holds outside its cells.
  [[nodiscard]] virtual std::size_t heap_bytes() const = 0;

 private:
  StateFormat format_;
  FormatId id_;
};

/// The part of a column that depends only on the type of its cells.
template <class Cell>
class CellColumn : public StateColumn {
 public:
  using StateColumn::StateColumn;

  void resize(std::size_t slots) final { cells_.resize(slots); }
  void prefetch(std::span<const Slot> slots) const final {
    // A cell may straddle lines, and an optional's flag is at its end.
    constexpr std::size_t line = 64;
    constexpr std::size_t leading = std::min(sizeof(Cell), 4 * line);
    for (const Slot slot : slots) {
      const char* start = reinterpret_cast<const char*>(&cells_[slot]);
      for (std::size_t at = 0; at < leading; at += line) __builtin_prefetch(start + at);
      __builtin_prefetch(start + sizeof(Cell) - 1);
    }
  }
  [[nodiscard]] std::size_t cell_bytes() const final { return sizeof(Cell); }
  [[nodiscard]] std::size_t heap_bytes() const override { return heap_bytes_; }

 protected:
  Cell& cell(Slot slot) { return cells_[slot]; }
  [[nodiscard]] std::size_t capacity() const { return cells_.size(); }

  /// Records that something which held `before` bytes of heap now holds `after`.
  void count_heap(std::size_t before, std::size_t after) { heap_bytes_ += after - before; }

 private:
  SlotArray<Cell> cells_;
  std::size_t heap_bytes_ = 0;
};

}  // namespace freshet::engine
