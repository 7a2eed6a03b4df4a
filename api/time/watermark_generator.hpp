#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include "freshet/api/operators/records.hpp"

namespace freshet {

/// Takes what a WatermarkGenerator says of its split.
class WatermarkOutput {
 public:
  /// No more records at or before `time` are expected. A watermark never falls.
  void emit_watermark(Timestamp time) {
    watermark_ = std::max(watermark_, time);
    idle_ = false;
  }
  /// The split holds no other back until its next record or watermark.
  void mark_idle() { idle_ = true; }
  void mark_active() { idle_ = false; }

  [[nodiscard]] Timestamp watermark() const { return watermark_; }
  [[nodiscard]] bool idle() const { return idle_; }

 private:
  Timestamp watermark_ = no_timestamp;
  bool idle_ = false;
};

/// Makes watermarks by a rule of its own. Each split gets a copy, which is in no checkpoint.
template <class T>
class WatermarkGenerator {
 public:
  virtual ~WatermarkGenerator() = default;

  /// A watermark that is emitted here follows this very record, which ends a batch.
  virtual void on_event(const T& event, Timestamp timestamp, WatermarkOutput& output) = 0;
  /// Comes after each batch, and every 200 ms without one.
  virtual void on_periodic_emit(WatermarkOutput& /*output*/) {}
};

namespace detail {

class ErasedGenerator {
 public:
  virtual ~ErasedGenerator() = default;
  virtual void on_event(const engine::Batch& batch, std::size_t row, WatermarkOutput& output) = 0;
  virtual void on_periodic_emit(WatermarkOutput& output) = 0;
};

template <class T, class Generator>
class GeneratorAdapter final : public ErasedGenerator {
 public:
  explicit GeneratorAdapter(Generator generator) : generator_(std::move(generator)) {}

  void on_event(const engine::Batch& batch, std::size_t row, WatermarkOutput& output) override {
    generator_.on_event(static_cast<const Records<T>&>(batch).rows[row], batch.timestamps[row],
                        output);
  }

  void on_periodic_emit([[maybe_unused]] WatermarkOutput& output) override {
    if constexpr (requires { generator_.on_periodic_emit(output); }) {
      generator_.on_periodic_emit(output);
    }
  }

 private:
  Generator generator_;
};

}  // namespace detail
}  // namespace freshet
