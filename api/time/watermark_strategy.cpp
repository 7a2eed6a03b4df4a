#include "freshet/api/time/watermark_strategy.hpp"

#include <algorithm>
#include <format>
#include <memory>

#include "freshet/engine/base/error.hpp"
#include "freshet/engine/task/operator_context.hpp"

namespace freshet::detail {
namespace {

class EventTimeOperator final : public engine::Operator {
 public:
  explicit EventTimeOperator(EventTime event_time) : event_time_(std::move(event_time)) {}

  void attach(engine::OperatorContext& context) override { next_ = &context.output(); }

  void process(std::size_t /*input*/, engine::Batch& batch) override {
    newest_ = event_time_.stamp(batch, newest_);
    next_->consume(batch);
  }

  engine::Progress output_progress(const engine::Progress& /*reached*/) override {
    return {event_time_.watermark(newest_)};
  }

  void flush() override {}

 private:
  EventTime event_time_;
  engine::BatchConsumer* next_ = nullptr;
  Timestamp newest_ = no_timestamp;
};

}  // namespace

Timestamp EventTime::stamp(engine::Batch& batch, Timestamp newest) const {
  if (assign) assign(batch);
  if (!out_of_orderness) return newest;
  for (const Timestamp timestamp : batch.timestamps) newest = std::max(newest, timestamp);
  if (newest == no_timestamp && !batch.empty()) {
    throw Error("records have no timestamps: add with_timestamp_assigner() to the strategy");
  }
  return newest;
}

Timestamp EventTime::watermark(Timestamp newest) const {
  if (!out_of_orderness) return no_timestamp;
  return earlier_by(earlier_by(newest, *out_of_orderness), Duration(1));
}

Duration require_not_negative(Duration duration, const char* what) {
  if (duration < Duration::zero()) {
    throw Error(std::format("{} cannot be negative, but is {} ms", what, duration.count()));
  }
  return duration;
}

engine::OperatorNode event_time_operator(EventTime event_time) {
  if (event_time.alignment.max_drift) {
    throw Error("watermark alignment pauses a source, so give that strategy to from_source()");
  }
  return {.name = "Timestamps", .make = [event_time = std::move(event_time)] {
            return std::make_unique<EventTimeOperator>(event_time);
          }};
}

}  // namespace freshet::detail
