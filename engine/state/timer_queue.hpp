#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <vector>

#include "freshet/engine/base/time.hpp"
#include "freshet/engine/state/slot_array.hpp"

namespace freshet::engine {

/// Slots in order of time, and of arrival within one time.
///
/// Timers for scattered times would each miss the processor's cache in a bucket of their own time.
/// So they wait unsorted in spans of 256 ms, and get buckets only when their span's turn comes.
class TimerQueue {
 public:
  void push(Timestamp time, Slot slot) {
    ++size_;
    const std::int64_t number = time.time_since_epoch().count() >> span_bits;
    if (number <= last_opened_) {
      buckets_.try_emplace(buckets_.end(), time)->second.slots.push_back(slot);
      return;
    }
    Span*& span = recent_[static_cast<std::size_t>(number) % recent_.size()];
    if (span == nullptr || span->number != number) span = &find_span(number);
    span->earliest = std::min(span->earliest, time);
    span->waiting.push_back({slot, static_cast<std::uint8_t>(time.time_since_epoch().count())});
  }

  /// The queue is not empty.
  [[nodiscard]] Timestamp front_time() const {
    return buckets_.empty() ? spans_.begin()->second.earliest : buckets_.begin()->first;
  }

  /// The slot that has `ahead` others before it, or no_slot if that is not in the first two
  /// buckets.
  [[nodiscard]] Slot peek(std::size_t ahead) const {
    if (buckets_.empty()) return no_slot;
    const auto& [slots, popped] = buckets_.begin()->second;
    if (popped + ahead < slots.size()) return slots[popped + ahead];
    const auto next = std::next(buckets_.begin());
    if (next == buckets_.end()) return no_slot;
    const std::size_t index = next->second.popped + (popped + ahead - slots.size());
    return index < next->second.slots.size() ? next->second.slots[index] : no_slot;
  }

  /// The queue is not empty.
  Slot pop() {
    if (buckets_.empty()) open_span();
    Bucket& bucket = buckets_.begin()->second;
    const Slot slot = bucket.slots[bucket.popped++];
    if (bucket.popped == bucket.slots.size()) buckets_.erase(buckets_.begin());
    --size_;
    return slot;
  }

  /// Keeps the entries for which `keep(time, slot)` is true.
  template <class Keep>
  void filter(Keep keep) {
    size_ = 0;
    recent_ = {};
    for (auto it = buckets_.begin(); it != buckets_.end();) {
      auto& [slots, popped] = it->second;
      slots.erase(slots.begin(), slots.begin() + static_cast<std::ptrdiff_t>(popped));
      popped = 0;
      const bool any = retain(slots, [&](Slot slot) { return keep(it->first, slot); });
      it = any ? std::next(it) : buckets_.erase(it);
    }
    for (auto it = spans_.begin(); it != spans_.end();) {
      Span& span = it->second;
      span.earliest = end_of_time;
      const bool any = retain(span.waiting, [&](Waiting waiting) {
        const Timestamp time = span.time_at(waiting.offset);
        if (!keep(time, waiting.slot)) return false;
        span.earliest = std::min(span.earliest, time);
        return true;
      });
      it = any ? std::next(it) : spans_.erase(it);
    }
  }

  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::size_t size() const { return size_; }

  [[nodiscard]] std::size_t heap_bytes() const {
    constexpr std::size_t node_bytes = 96;
    return ((buckets_.size() + spans_.size()) * node_bytes) + (size_ * 2 * sizeof(Waiting));
  }

 private:
  static constexpr int span_bits = 8;

  struct Bucket {
    std::vector<Slot> slots;
    std::size_t popped = 0;
  };

  struct Waiting {
    Slot slot;
    std::uint8_t offset;
  };

  struct Span {
    std::int64_t number = 0;
    Timestamp earliest = end_of_time;
    std::vector<Waiting> waiting;

    [[nodiscard]] Timestamp time_at(std::uint8_t offset) const {
      return Timestamp(Duration((number << span_bits) + offset));
    }
  };

  [[gnu::noinline]] Span& find_span(std::int64_t number) {
    return spans_.try_emplace(spans_.end(), number, Span{.number = number})->second;
  }

  /// Deals the first span out to buckets.
  [[gnu::noinline]] void open_span() {
    const Span span = std::move(spans_.extract(spans_.begin()).mapped());
    recent_[static_cast<std::size_t>(span.number) % recent_.size()] = nullptr;
    last_opened_ = span.number;
    std::array<Bucket*, std::size_t{1} << span_bits> by_offset{};
    for (const auto [slot, offset] : span.waiting) {
      Bucket*& bucket = by_offset[offset];
      if (bucket == nullptr) {
        bucket = &buckets_.try_emplace(buckets_.end(), span.time_at(offset))->second;
        bucket->slots.reserve((span.waiting.size() * 2) >> span_bits);
      }
      bucket->slots.push_back(slot);
    }
  }

  /// Counts the items that are kept, and returns whether there are any.
  template <class Item, class Keep>
  bool retain(std::vector<Item>& items, Keep keep) {
    std::erase_if(items, [&](Item item) { return !keep(item); });
    if (!items.empty() && items.capacity() > 2 * items.size()) items.shrink_to_fit();
    size_ += items.size();
    return !items.empty();
  }

  /// The times up to the end of the last span that was opened.
  std::map<Timestamp, Bucket> buckets_;
  std::int64_t last_opened_ = Duration::min().count();
  /// All later times, by number.
  std::map<std::int64_t, Span> spans_;
  /// Spans that were found lately, each at its number modulo the size.
  std::array<Span*, 256> recent_{};
  std::size_t size_ = 0;
};

}  // namespace freshet::engine
