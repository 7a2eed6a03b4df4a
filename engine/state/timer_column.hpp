#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "freshet/engine/base/time.hpp"
#include "freshet/engine/state/block_map.hpp"
#include "freshet/engine/state/state_cache.hpp"
#include "freshet/engine/state/timer_queue.hpp"

namespace freshet::engine {

/// The timers of one key.
struct TimerCell {
  /// Meaningful if `armed`.
  Timestamp earliest;
  /// The time in the key's timer row. Meaningful if `has_row`.
  Timestamp row_time;
  /// Null rather than empty.
  std::unique_ptr<BlockMap<Timestamp>> later;
  /// The last purge that kept an entry of this key in the queue.
  std::uint64_t purge : 48 = 0;
  bool armed = false;
  bool has_row = false;
};

/// The timers of one domain, which are keyed state like any other.
///
/// Each key in memory is queued at its earliest time. Deleting a timer leaves a stale entry, which
/// is skipped or purged later. Keys in the store are found through its timer rows when they are
/// due.
class TimerColumn final : public CellColumn<TimerCell> {
 public:
  static StateFormat format_for(TimeDomain domain);

  /// `prefix` starts its rows.
  TimerColumn(StateCache& cache, StateFormat format, std::string prefix);

  // See KeyedBackend.
  void add(Timestamp time);
  void remove(Timestamp time);
  /// Not an optional, which GCC would return through memory at the cost of a stall.
  bool pop_due(Timestamp limit, Timestamp& time);
  [[nodiscard]] Timestamp earliest() const;

  /// The selected key's earliest timer.
  std::optional<Timestamp> earliest_of_key() {
    const TimerCell& timers = cell(cache_.selected());
    return timers.armed ? std::optional(timers.earliest) : std::nullopt;
  }

  /// Notes that keys which were never in memory may have timers.
  void expect_stored_timers();

  FormatId save(Slot slot, ByteWriter& part) override;
  void load(Slot slot, FormatId format, std::string_view part) override;
  void evict(Slot slot) override;
  void tidy() override;
  void prefetch_heap(std::span<const Slot> slots) override;
  [[nodiscard]] std::size_t heap_bytes() const override;

 private:
  /// No key that is out of memory has a timer row before this one.
  struct Cursor {
    Timestamp time;
    std::string row;
  };

  void set_earliest(Slot slot, Timestamp time);
  void add_later(TimerCell& timers, Timestamp time);
  void remove_later(TimerCell& timers, Timestamp time);
  void remove_earliest(Slot slot);
  bool is_earliest(Slot slot, Timestamp time);
  std::string_view timer_row(Slot slot, Timestamp time);
  /// Loads some keys that are due at `limit`, and returns the cursor that follows them.
  std::optional<Cursor> load_due_keys(const Cursor& from, Timestamp limit);

  StateCache& cache_;
  std::string prefix_;
  TimerQueue queue_;
  std::size_t armed_keys_ = 0;
  std::uint64_t purges_ = 0;
  std::optional<Cursor> stored_;
  ByteWriter row_;
};

}  // namespace freshet::engine
