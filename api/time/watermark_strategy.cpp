#include "freshet/api/time/watermark_strategy.hpp"

#include <format>
#include <memory>
#include <optional>

#include "freshet/api/time/watermark_tracker.hpp"
#include "freshet/engine/base/error.hpp"
#include "freshet/engine/metrics/metric_registry.hpp"

namespace freshet::detail {
namespace {

class EventTimeOperator final : public engine::Operator {
 public:
  explicit EventTimeOperator(EventTime event_time) : event_time_(std::move(event_time)) {}

  void attach(engine::OperatorContext& context) override {
    context_ = &context;
    tracker_ = std::make_unique<WatermarkTracker>(event_time_, context, context.watermark());
  }

  void process(std::size_t /*input*/, engine::Batch& batch) override { tracker_->forward(batch); }

  engine::Progress output_progress(const engine::Progress& reached) override {
    tracker_->confirm_caught_up(reached.caught_up_at);
    tracker_->tick();
    const engine::Progress progress = tracker_->progress();
    report_holding(event_time_.has_watermarks() && !progress.idle);
    return progress;
  }

  void finish() override { report_holding(false); }
  void flush() override {}

 private:
  void report_holding(bool holds) {
    if (std::exchange(holds_, holds) == holds) return;
    context_->metrics().set_holder(holds ? std::optional(engine::WatermarkHolder{}) : std::nullopt);
  }

  EventTime event_time_;
  engine::OperatorContext* context_ = nullptr;
  std::unique_ptr<WatermarkTracker> tracker_;
  bool holds_ = false;
};

}  // namespace

Duration require_not_negative(Duration duration, const char* what) {
  if (duration < Duration::zero()) {
    throw Error(std::format("{} cannot be negative, but is {} ms", what, duration.count()));
  }
  return duration;
}

Duration require_positive(Duration duration, const char* what) {
  if (duration <= Duration::zero()) {
    throw Error(std::format("{} must be positive, but is {} ms", what, duration.count()));
  }
  return duration;
}

engine::OperatorNode event_time_operator(const EventTime& event_time) {
  if (event_time.alignment.max_drift) {
    throw Error("watermark alignment pauses a source, so give that strategy to from_source()");
  }
  engine::OperatorNode node{.name = "Timestamps", .make = [event_time] {
                              return std::make_unique<EventTimeOperator>(event_time);
                            }};
  if (event_time.has_watermarks()) node.watermarks = engine::Watermarks::own;
  node.idle_after = event_time.idle_after;
  return node;
}

}  // namespace freshet::detail
