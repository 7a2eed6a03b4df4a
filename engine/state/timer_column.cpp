#include "freshet/engine/state/timer_column.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "freshet/engine/state/backing_store.hpp"
#include "freshet/engine/state/row_layout.hpp"

namespace freshet::engine {
namespace {

std::size_t later_bytes(const TimerCell& timers) {
  return timers.later ? sizeof *timers.later + timers.later->heap_bytes() : 0;
}

void write_time(Timestamp time, ByteWriter& out) {
  out.write_fixed(time.time_since_epoch().count());
}

Timestamp read_time(ByteReader& in) { return Timestamp(Duration(in.read_fixed<Duration::rep>())); }

}  // namespace

StateFormat TimerColumn::format_for(TimeDomain domain) {
  return {.name = domain == TimeDomain::event_time ? "freshet.event-time-timers"
                                                   : "freshet.processing-time-timers",
          .kind = "timers"};
}

TimerColumn::TimerColumn(StateCache& cache, StateFormat format, std::string prefix)
    : CellColumn(std::move(format)), cache_(cache), prefix_(std::move(prefix)) {}

inline bool TimerColumn::is_earliest(Slot slot, Timestamp time) {
  return cell(slot).armed && cell(slot).earliest == time;
}

inline void TimerColumn::set_earliest(Slot slot, Timestamp time) {
  constexpr std::size_t tolerated_stale = std::size_t{1} << 15;
  TimerCell& timers = cell(slot);
  timers.earliest = time;
  if (!std::exchange(timers.armed, true)) ++armed_keys_;
  queue_.push(time, slot);
  if (queue_.size() > (2 * armed_keys_) + tolerated_stale) [[unlikely]]
    tidy();
}

void TimerColumn::add_later(TimerCell& timers, Timestamp time) {
  const std::size_t before = later_bytes(timers);
  if (!timers.later) timers.later = std::make_unique<BlockMap<Timestamp>>();
  if (timers.later->find(time) == nullptr) timers.later->insert(time);
  count_heap(before, later_bytes(timers));
}

void TimerColumn::remove_later(TimerCell& timers, Timestamp time) {
  const std::size_t before = later_bytes(timers);
  timers.later->erase(time);
  if (timers.later->empty()) timers.later.reset();
  count_heap(before, later_bytes(timers));
}

inline void TimerColumn::remove_earliest(Slot slot) {
  TimerCell& timers = cell(slot);
  if (timers.later) {
    const Timestamp next = timers.later->cursor()->key;
    remove_later(timers, next);
    set_earliest(slot, next);
  } else {
    timers.armed = false;
    --armed_keys_;
    cache_.cell_emptied(slot);
  }
}

void TimerColumn::add(Timestamp time) {
  const Slot slot = cache_.touch();
  TimerCell& timers = cell(slot);
  if (!timers.armed) {
    cache_.cell_filled(slot);
    set_earliest(slot, time);
  } else if (time > timers.earliest) {
    add_later(timers, time);
  } else if (time < timers.earliest) {
    add_later(timers, timers.earliest);
    set_earliest(slot, time);
  }
}

void TimerColumn::remove(Timestamp time) {
  const Slot slot = cache_.selected();
  TimerCell& timers = cell(slot);
  if (is_earliest(slot, time)) {
    remove_earliest(cache_.touch());
  } else if (timers.later && timers.later->find(time) != nullptr) {
    cache_.touch();
    remove_later(timers, time);
  }
}

bool TimerColumn::pop_due(Timestamp limit, Timestamp& time) {
  while (true) {
    // On a tie the queue goes first, so that memory is emptied before it is filled again.
    if (stored_ && stored_->time <= limit &&
        (queue_.empty() || stored_->time < queue_.front_time())) {
      stored_ = load_due_keys(*stored_, limit);
      continue;
    }
    if (queue_.empty() || queue_.front_time() > limit) return false;
    time = queue_.front_time();
    if (const Slot soon = queue_.peek(16); soon != no_slot) cache_.prefetch(soon);
    const Slot slot = queue_.pop();
    if (is_earliest(slot, time)) {
      cache_.select(slot);
      remove_earliest(cache_.touch());
      return true;
    }
  }
}

std::optional<TimerColumn::Cursor> TimerColumn::load_due_keys(const Cursor& from, Timestamp limit) {
  constexpr std::size_t page_rows = 256;
  const StateStore::Page page =
      cache_.store().reader().scan(from.row, prefix_end(prefix_), page_rows);
  std::optional<Cursor> next;
  KeyColumn keys;
  for (const StateStore::Row& row : page.rows) {
    const auto timer = rows::TimerRow::parse(row.key);
    if (timer.time > limit) {
      next = {.time = timer.time, .row = row.key};
      break;
    }
    keys.push_back(timer.key);
    if (page.more && &row == &page.rows.back()) next = {.time = timer.time, .row = row.key + '\0'};
  }
  keys.seal();
  std::vector<Slot> slots;
  cache_.resolve(keys, slots);
  return next;
}

Timestamp TimerColumn::earliest() const {
  return std::min(queue_.empty() ? end_of_time : queue_.front_time(),
                  stored_ ? stored_->time : end_of_time);
}

void TimerColumn::expect_stored_timers() { stored_ = {.time = Timestamp::min(), .row = prefix_}; }

std::string_view TimerColumn::timer_row(Slot slot, Timestamp time) {
  return rows::TimerRow{.prefix = prefix_, .time = time, .key = cache_.key(slot)}.write(row_);
}

FormatId TimerColumn::save(Slot slot, ByteWriter& part) {
  TimerCell& timers = cell(slot);
  if (timers.has_row && !is_earliest(slot, timers.row_time)) {
    cache_.store().write({.key = timer_row(slot, timers.row_time)});
    timers.has_row = false;
  }
  if (!timers.armed) return id();
  if (!std::exchange(timers.has_row, true)) {
    cache_.store().write({.key = timer_row(slot, timers.earliest), .value = ""});
    timers.row_time = timers.earliest;
  }
  write_time(timers.earliest, part);
  if (timers.later) {
    for (auto next = timers.later->cursor(); !next.done(); next.advance()) {
      write_time(next->key, part);
    }
  }
  return id();
}

void TimerColumn::load(Slot slot, FormatId /*format*/, std::string_view part) {
  ByteReader in(part);
  TimerCell& timers = cell(slot);
  timers.row_time = read_time(in);
  timers.has_row = true;
  set_earliest(slot, timers.row_time);
  while (!in.at_end()) add_later(timers, read_time(in));
}

void TimerColumn::evict(Slot slot) {
  const TimerCell timers = std::exchange(cell(slot), {});
  if (!timers.armed) return;
  --armed_keys_;
  count_heap(later_bytes(timers), 0);
  if (stored_ && stored_->time < timers.earliest) return;
  const std::string_view row = timer_row(slot, timers.earliest);
  if (!stored_ || row < stored_->row) stored_ = {.time = timers.earliest, .row = std::string(row)};
}

void TimerColumn::tidy() {
  // A timer that was deleted and set again has two entries, of which the first is kept.
  ++purges_;
  queue_.filter([&](Timestamp time, Slot slot) {
    if (!is_earliest(slot, time) || cell(slot).purge == purges_) return false;
    cell(slot).purge = purges_;
    return true;
  });
}

void TimerColumn::prefetch_heap(std::span<const Slot> slots) {
  if (CellColumn::heap_bytes() == 0) return;
  for (const Slot slot : slots) __builtin_prefetch(cell(slot).later.get());
  for (const Slot slot : slots) {
    if (const auto& later = cell(slot).later) later->prefetch();
  }
}

std::size_t TimerColumn::heap_bytes() const {
  return CellColumn::heap_bytes() + queue_.heap_bytes();
}

}  // namespace freshet::engine
