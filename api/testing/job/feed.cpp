#include "freshet/api/testing/job/feed.hpp"

#include <algorithm>
#include <chrono>
#include <format>

#include "freshet/engine/base/error.hpp"
#include "freshet/engine/task/operator_context.hpp"

namespace freshet::testing {

class Feed::Emitter final : public engine::Operator {
 public:
  explicit Emitter(Feed& feed) : feed_(feed) {}

  void attach(engine::OperatorContext& task) override {
    task_ = &task;
    opened_ = task.job().platform.now();
    feed_.wake_ = task.wake_signal();
    ended_ = task.watermark() == end_of_time;
    feed_.ended_ |= ended_;
  }

  void process(std::size_t /*input*/, engine::Batch& /*batch*/) override {}

  /// One step at a time, so that the task sees each watermark.
  engine::Polled poll(std::size_t /*max_rows*/) override {
    using enum engine::Polled::State;
    if (feed_.steps_.empty()) return {.state = ended_ ? done : waiting};
    const Step step = std::move(feed_.steps_.front());
    feed_.steps_.pop_front();
    return {.state = busy, .rows = std::visit([this](const auto& s) { return take(s); }, step)};
  }

  engine::Progress output_progress(const engine::Progress& /*reached*/) override {
    return progress_;
  }

  void flush() override {}

 private:
  std::size_t take(const std::unique_ptr<engine::Batch>& batch) {
    const std::size_t rows = batch->size();
    if (rows == 0) return 0;
    progress_.idle = false;
    task_->output().consume(*batch);
    return rows;
  }

  std::size_t take(Timestamp watermark) {
    progress_.watermark = std::max(progress_.watermark, watermark);
    progress_.idle = false;
    return 0;
  }

  std::size_t take(Mark mark) {
    progress_.idle |= mark == Mark::idle;
    progress_.caught_up_at = std::chrono::floor<Duration>(task_->job().platform.now() - opened_);
    ended_ |= mark == Mark::end;
    return 0;
  }

  Feed& feed_;
  engine::OperatorContext* task_ = nullptr;
  SteadyTime opened_;
  engine::Progress progress_;
  bool ended_ = false;
};

void Feed::add(Step step) {
  if (ended_) throw Error(std::format("the input '{}' has ended", name_));
  const Mark* const mark = std::get_if<Mark>(&step);
  ended_ = mark != nullptr && *mark == Mark::end;
  steps_.push_back(std::move(step));
  wake_.notify();
}

void Feed::reset() {
  steps_.clear();
  ended_ = false;
}

std::unique_ptr<engine::Operator> Feed::make_operator() { return std::make_unique<Emitter>(*this); }

}  // namespace freshet::testing
