#include "freshet/api/testing/platform/scheduler.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "freshet/engine/base/bytes.hpp"

namespace freshet::testing {

class Scheduler::QueueExecutor final : public Executor {
 public:
  QueueExecutor(Scheduler& scheduler, Platform& platform, std::uint64_t id)
      : scheduler_(scheduler), platform_(platform), queue_(std::make_shared<Queue>(id)) {}
  QueueExecutor(const QueueExecutor&) = delete;
  QueueExecutor& operator=(const QueueExecutor&) = delete;

  ~QueueExecutor() override {
    const std::scoped_lock lock(scheduler_.mutex_);
    std::erase(scheduler_.ready_, queue_);
    // The callbacks go with the queue, outside the lock, since their destructors may post.
    for (auto timer = scheduler_.timers_.begin(); timer != scheduler_.timers_.end();) {
      if (timer->second.queue == queue_) {
        queue_->callbacks.push_back(std::move(timer->second.callback));
        timer = scheduler_.timers_.erase(timer);
      } else {
        ++timer;
      }
    }
  }

  void post(Callback callback) override { post_at(SteadyTime::min(), std::move(callback)); }

  void post_at(SteadyTime time, Callback callback) override {
    const std::scoped_lock lock(scheduler_.mutex_);
    if (time <= scheduler_.now_) {
      scheduler_.enqueue(queue_, std::move(callback));
    } else {
      scheduler_.timers_.emplace(time, Timer{queue_, std::move(callback)});
    }
  }

  Platform& platform() override { return platform_; }

 private:
  Scheduler& scheduler_;
  Platform& platform_;
  std::shared_ptr<Queue> queue_;
};

std::unique_ptr<Executor> Scheduler::make_executor(Platform& platform) {
  const std::scoped_lock lock(mutex_);
  return std::make_unique<QueueExecutor>(*this, platform, ++queues_made_);
}

bool Scheduler::run_one() {
  Callback callback = take();
  if (!callback) return false;
  callback();
  return true;
}

bool Scheduler::step() {
  // Steps take time, so that a fiber that only ever yields cannot stop the clock.
  constexpr auto step_cost = std::chrono::microseconds(5);
  advance_to(now() + step_cost);
  if (run_one()) return true;
  if (const SteadyTime next = next_timer(); next != SteadyTime::max()) advance_to(next);
  return run_one();
}

void Scheduler::await_post(Duration patience) {
  std::unique_lock lock(mutex_);
  posted_.wait_for(lock, patience, [this] { return !ready_.empty(); });
}

SteadyTime Scheduler::now() const {
  const std::scoped_lock lock(mutex_);
  return now_;
}

SteadyTime Scheduler::next_timer() const {
  const std::scoped_lock lock(mutex_);
  return timers_.empty() ? SteadyTime::max() : timers_.begin()->first;
}

void Scheduler::advance_to(SteadyTime time) {
  const std::scoped_lock lock(mutex_);
  now_ = std::max(now_, time);
  while (!timers_.empty() && timers_.begin()->first <= now_) {
    Timer timer = std::move(timers_.extract(timers_.begin()).mapped());
    enqueue(timer.queue, std::move(timer.callback));
  }
}

SteadyTime::duration Scheduler::random_span(SteadyTime::duration longest) {
  return SteadyTime::duration(random() % static_cast<std::uint64_t>(longest.count() + 1));
}

void Scheduler::trace(std::string_view event) { mix(stable_hash(event)); }

Callback Scheduler::take() {
  const std::scoped_lock lock(mutex_);
  if (ready_.empty()) return nullptr;
  std::swap(ready_[random() % ready_.size()], ready_.back());
  Queue& queue = *ready_.back();
  mix(queue.id);
  mix(static_cast<std::uint64_t>(now_.time_since_epoch().count()));
  Callback callback = std::move(queue.callbacks.front());
  queue.callbacks.pop_front();
  if (queue.callbacks.empty()) ready_.pop_back();
  return callback;
}

void Scheduler::enqueue(const std::shared_ptr<Queue>& queue, Callback callback) {
  if (queue->callbacks.empty()) ready_.push_back(queue);
  queue->callbacks.push_back(std::move(callback));
  posted_.notify_one();
}

void Scheduler::mix(std::uint64_t value) {
  constexpr std::uint64_t odd_multiplier = 0x9e3779b97f4a7c15;
  trace_hash_ = (std::rotl(trace_hash_, 23) ^ value) * odd_multiplier;
}

}  // namespace freshet::testing
