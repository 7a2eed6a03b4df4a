#include "freshet/engine/state/keyed_backend.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "freshet/engine/state/backing_store.hpp"
#include "freshet/engine/state/row_layout.hpp"
#include "freshet/engine/state/timer_column.hpp"

namespace freshet::engine {

KeyedBackend::KeyedBackend(KeyedBackendSetup setup)
    : setup_(std::move(setup)),
      store_(std::make_unique<BackingStore>(setup_)),
      cache_(*store_, setup_.memory),
      expiry_(cache_, setup_.platform) {}

KeyedBackend::~KeyedBackend() = default;

std::span<const Slot> KeyedBackend::resolve(const KeyColumn& keys) {
  constexpr std::size_t head_start = 4;
  cache_.resolve(keys, slots_);
  upcoming_ = cache_.is_large() ? std::span<const Slot>(slots_) : std::span<const Slot>();
  for (std::size_t step = 0; step < head_start; ++step) prefetch_upcoming();
  return slots_;
}

void KeyedBackend::prefetch_upcoming() {
  constexpr std::size_t step = 8;
  selects_until_prefetch_ = std::min(step, upcoming_.size());
  cache_.prefetch(upcoming_.first(selects_until_prefetch_));
  upcoming_ = upcoming_.subspan(selects_until_prefetch_);
}

void KeyedBackend::add_timers(TimeDomain domain) {
  timers_[std::to_underlying(domain)] = &cache_.columns().add<TimerColumn>(
      cache_, TimerColumn::format_for(domain), rows::timer_prefix(domain));
}

void KeyedBackend::register_timer(TimeDomain domain, Timestamp time) { timers(domain).add(time); }

void KeyedBackend::delete_timer(TimeDomain domain, Timestamp time) { timers(domain).remove(time); }

bool KeyedBackend::pop_due(TimeDomain domain, Timestamp limit, Timestamp& time) {
  TimerColumn* timers = timers_[std::to_underlying(domain)];
  return timers != nullptr && timers->pop_due(limit, time);
}

Timestamp KeyedBackend::earliest_timer(TimeDomain domain) const {
  const TimerColumn* timers = timers_[std::to_underlying(domain)];
  return timers == nullptr ? end_of_time : timers->earliest();
}

void KeyedBackend::begin_snapshot() { cache_.freeze(); }

bool KeyedBackend::work_on_snapshot() {
  if (!cache_.has_frozen()) return false;
  const SteadyTime deadline = setup_.platform.now() + std::chrono::milliseconds(1);
  while (store_->ready_for_more() && cache_.save_some_frozen() &&
         setup_.platform.now() < deadline) {
  }
  return cache_.has_frozen();
}

}  // namespace freshet::engine
