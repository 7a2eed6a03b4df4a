#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <random>
#include <string_view>
#include <vector>

#include "freshet/engine/exec/platform.hpp"

namespace freshet::testing {

/// Runs any number of executors on the calling thread, in virtual time. The seed alone decides
/// which of them takes the next step. Other threads may post to them, and read the time.
class Scheduler {
 public:
  explicit Scheduler(std::uint64_t seed) : random_(seed) {}

  std::unique_ptr<Executor> make_executor(Platform& platform);

  /// Runs one callback that is due, with the clock standing. Returns false if there is none.
  bool run_one();
  /// Runs one callback, jumping to the next timer if need be. Returns false if there is none.
  bool step();
  /// Blocks until another thread posts something that is due, for at most `patience` of real time.
  void await_post(Duration patience);

  [[nodiscard]] SteadyTime now() const;
  /// When the next timer is due, or SteadyTime::max().
  [[nodiscard]] SteadyTime next_timer() const;
  /// Moves the clock, unless `time` has passed.
  void advance_to(SteadyTime time);

  std::uint64_t random() { return random_(); }
  /// A span from zero up to `longest`.
  SteadyTime::duration random_span(SteadyTime::duration longest);

  /// Adds to the trace, which already has every step and its time.
  void trace(std::string_view event);
  [[nodiscard]] std::uint64_t trace_hash() const { return trace_hash_; }

 private:
  class QueueExecutor;
  struct Queue {
    std::uint64_t id;
    std::deque<Callback> callbacks;
  };
  struct Timer {
    std::shared_ptr<Queue> queue;
    Callback callback;
  };

  Callback take();
  void enqueue(const std::shared_ptr<Queue>& queue, Callback callback);
  void mix(std::uint64_t value);

  std::mt19937_64 random_;
  std::uint64_t trace_hash_ = 0;

  /// Guards all that follows.
  mutable std::mutex mutex_;
  std::condition_variable posted_;
  SteadyTime now_{std::chrono::hours(1)};
  std::uint64_t queues_made_ = 0;
  /// The queues that hold a callback.
  std::vector<std::shared_ptr<Queue>> ready_;
  /// All are in the future.
  std::multimap<SteadyTime, Timer> timers_;
};

}  // namespace freshet::testing
