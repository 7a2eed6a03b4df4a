#include "freshet/api/time/watermark_tracker.hpp"

#include <algorithm>
#include <format>
#include <utility>

#include "freshet/engine/base/error.hpp"

namespace freshet::detail {
namespace {

constexpr Duration tick_interval{200};

/// Subtracting from no_timestamp, as before a first record, wraps round to the far future.
void check_generated(Timestamp watermark) {
  if (watermark < Timestamp(Duration::max() / 2) || watermark == end_of_time) return;
  throw Error(std::format(
      "a generator emitted the watermark {}, which would make every record late: subtract with "
      "earlier_by(), which cannot overflow",
      describe_time(watermark)));
}

}  // namespace

WatermarkTracker::WatermarkTracker(const EventTime& strategy, engine::OperatorContext& context,
                                   Timestamp newest, Timestamp watermark)
    : strategy_(strategy),
      context_(context),
      generator_(strategy.make_generator ? strategy.make_generator() : nullptr),
      newest_(newest) {
  if (strategy.has_watermarks() && !strategy.trusting) outliers_.emplace(context);
  output_.emit_watermark(watermark);
}

void WatermarkTracker::forward(engine::Batch& batch) {
  if (batch.empty()) return;
  quiet_since_.reset();
  output_.mark_active();
  if (strategy_.assign) strategy_.assign(batch);
  if (generator_) {
    forward_with_generator(batch);
    return;
  }
  if (strategy_.out_of_orderness) note_newest(batch);
  context_.output().consume(batch);
  if (const auto& bound = strategy_.out_of_orderness) {
    output_.emit_watermark(earlier_by(earlier_by(newest_, *bound), Duration(1)));
  }
}

void WatermarkTracker::confirm_caught_up(Duration time) {
  if (time <= caught_up_at_) return;
  caught_up_at_ = time;
  if (!quiet_since_) quiet_since_ = time;
  if (strategy_.idle_after && time - *quiet_since_ >= *strategy_.idle_after) output_.mark_idle();
}

void WatermarkTracker::tick() {
  if (!generator_) return;
  if (const SteadyTime now = context_.job().platform.now(); now >= tick_due_) {
    tick_due_ = now + tick_interval;
    // Repeating a watermark is no sign of life.
    const WatermarkOutput before = output_;
    generator_->on_periodic_emit(output_);
    check_generated(output_.watermark());
    if (before.idle() && before.watermark() == output_.watermark()) output_.mark_idle();
  }
  context_.wake_by(tick_due_);
}

void WatermarkTracker::note_newest(const engine::Batch& batch) {
  const Timestamp latest = std::ranges::max(batch.timestamps);
  if (latest == no_timestamp) {
    throw Error("records have no timestamps: add with_timestamp_assigner() to the strategy");
  }
  if (outliers_ && latest > later_by(newest_, OutlierFilter::tolerance)) {
    for (const Timestamp time : batch.timestamps) note(time);
    return;
  }
  if (outliers_) outliers_->saw_ordinary();
  newest_ = std::max(newest_, latest);
}

bool WatermarkTracker::note(Timestamp time) {
  if (outliers_ && !outliers_->believes(time, newest_)) return false;
  newest_ = std::max(newest_, time);
  return true;
}

void WatermarkTracker::forward_with_generator(engine::Batch& batch) {
  const std::unique_ptr<engine::Batch> piece = batch.make_empty();
  std::size_t begin = 0;
  for (std::size_t row = 0; row < batch.size(); ++row) {
    const Timestamp before = output_.watermark();
    if (note(batch.timestamps[row])) generator_->on_event(batch, row, output_);
    const bool punctuates = output_.watermark() != before;
    if (!punctuates && row + 1 < batch.size()) continue;
    check_generated(output_.watermark());
    piece->take_rows(batch, std::exchange(begin, row + 1), row + 1);
    context_.output().consume(*piece);
    piece->clear();
    if (punctuates) context_.pass_on_progress();
  }
  tick_due_ = SteadyTime::min();
}

}  // namespace freshet::detail
