#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include "freshet/api/operators/records.hpp"

namespace freshet {

namespace detail {

/// The part of a Collector that does not depend on its type.
class AnyCollector {
 public:
  virtual ~AnyCollector() = default;

  /// Passes on what was collected. The engine does this after each batch of input.
  virtual void flush() = 0;

  void connect(engine::BatchConsumer& next) { next_ = &next; }

  /// The timestamp that collect() gives to records: that of the record or timer in hand.
  [[nodiscard]] Timestamp timestamp() const { return timestamp_; }
  void set_timestamp(Timestamp timestamp) { timestamp_ = timestamp; }

 protected:
  engine::BatchConsumer* next_ = nullptr;
  Timestamp timestamp_ = no_timestamp;
};

}  // namespace detail

/// Takes a function's output. A function may collect any number of records: when its consumers
/// fall behind, collect() suspends the task until they have room.
template <class T>
class Collector final : public detail::AnyCollector {
 public:
  void collect(const T& value) { append(value); }
  void collect(T&& value) { append(std::move(value)); }

  /// Collects a record that is made in place: its first members are assigned these values, and the
  /// rest keep their defaults. It is the fastest way to emit a std::string_view as a string.
  template <class... Members>
  void emplace(Members&&... members) {
    T& row = batch_.rows.emplace_back();
    batch_.timestamps.push_back(timestamp_);
    detail::fill_members(row, std::forward<Members>(members)...);
    count(row);
  }

  [[gnu::noinline]] void flush() override {
    if (batch_.empty()) return;
    next_->consume(batch_);
    batch_.clear();
    heap_bytes_ = 0;
  }

 private:
  template <class Value>
  void append(Value&& value) {
    detail::push_row(batch_.rows, std::forward<Value>(value));
    batch_.timestamps.push_back(timestamp_);
    count(batch_.rows.back());
  }

  void count(const T& added) {
    if constexpr (owns_heap<T>) heap_bytes_ += heap_size(added);
    if (batch_.rows.size() == max_rows || heap_bytes_ >= engine::max_batch_bytes) [[unlikely]] {
      flush();
    }
  }

  static constexpr std::size_t max_rows =
      std::clamp<std::size_t>(engine::max_batch_bytes / sizeof(T), 1, engine::max_batch_rows);

  Records<T> batch_;
  std::size_t heap_bytes_ = 0;
};

}  // namespace freshet
