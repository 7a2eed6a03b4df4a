#pragma once

#include <algorithm>
#include <memory>
#include <optional>

#include "freshet/api/time/outlier_filter.hpp"
#include "freshet/api/time/watermark_strategy.hpp"
#include "freshet/engine/exchange/progress.hpp"

namespace freshet::detail {

/// Applies a WatermarkStrategy to one split, or to the input of one subtask.
class WatermarkTracker {
 public:
  /// Both must outlive it. `newest` and `watermark` are those of a checkpoint, if any.
  WatermarkTracker(const EventTime& strategy, engine::OperatorContext& context,
                   Timestamp newest = no_timestamp, Timestamp watermark = no_timestamp);

  /// Gives the rows their timestamps, and passes them to the operator's output.
  void forward(engine::Batch& batch);

  /// Says that all records which the source held at `time` have been forwarded. Silence is measured
  /// between two such calls and never by a clock, so waiting for consumers cannot count as silence.
  void confirm_caught_up(Duration time);

  /// Runs a generator's periodic call if that is due. Ask in every step of the task.
  void tick();

  [[nodiscard]] engine::Progress progress() const {
    return {std::min(output_.watermark(), engine::last_before_end), output_.idle(), caught_up_at_};
  }
  /// Outliers aside.
  [[nodiscard]] Timestamp newest() const { return newest_; }

 private:
  void note_newest(const engine::Batch& batch);
  /// Returns whether the timestamp counts.
  bool note(Timestamp time);
  void forward_with_generator(engine::Batch& batch);

  const EventTime& strategy_;
  engine::OperatorContext& context_;
  std::optional<OutlierFilter> outliers_;
  std::unique_ptr<ErasedGenerator> generator_;
  SteadyTime tick_due_;
  WatermarkOutput output_;
  Timestamp newest_;
  Duration caught_up_at_ = engine::Progress::never;
  /// The first confirmation since the last record.
  std::optional<Duration> quiet_since_;
};

}  // namespace freshet::detail
