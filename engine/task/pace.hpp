#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <utility>

#include "freshet/engine/base/time.hpp"
#include "freshet/engine/exchange/batch.hpp"

namespace freshet::engine {

/// How many rows a task gets through in 50 ms, waiting for its consumers included. No more than
/// that queues before it, so a barrier passes it in about that time however slow it is.
class Pace {
 public:
  /// Slowing down takes effect at once. The window grows by no more than the rows that went
  /// through, which may only have filled a buffer, and not at all unless it `may_grow`. Until the
  /// task is `through` with its rows, its steps and the waits between them count as one step.
  void observe(std::size_t rows, SteadyTime began, SteadyTime now, bool through,
               bool may_grow = true) {
    if (rows_in_hand_ == 0) began_ = began;
    rows_in_hand_ += rows;
    if (rows_in_hand_ == 0 || !through) return;
    rows = std::exchange(rows_in_hand_, 0);
    const SteadyTime::duration elapsed = now - began_;
    const auto nanoseconds = std::max<std::size_t>(elapsed / std::chrono::nanoseconds(1), 1);
    window_rows_ =
        std::clamp<std::size_t>(rows * horizon_nanoseconds / nanoseconds, 1,
                                std::min(window_rows_ + (may_grow ? rows : 0), max_window_rows));
  }

  [[nodiscard]] std::size_t window_rows() const { return window_rows_; }

  /// How many rows to read from a source, or timers to fire, before looking at anything else.
  [[nodiscard]] std::size_t step_rows() const {
    return std::clamp<std::size_t>(window_rows_ / 4, 1, max_batch_rows);
  }

 private:
  static constexpr std::size_t horizon_nanoseconds = 50'000'000;
  static constexpr std::size_t max_window_rows = std::size_t{1} << 22;

  std::size_t window_rows_ = 8;
  std::size_t rows_in_hand_ = 0;
  SteadyTime began_;
};

}  // namespace freshet::engine
