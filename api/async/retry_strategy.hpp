#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <span>
#include <utility>

#include "freshet/engine/base/time.hpp"

namespace freshet {

namespace detail {

/// The part of a retry strategy that does not depend on the results' type.
struct RetrySchedule {
  /// Throws Error for a wrong number.
  void check() const;
  /// The wait after that many attempts have failed.
  [[nodiscard]] Duration delay(std::uint64_t attempts) const;
  [[nodiscard]] bool takes(const std::exception_ptr& error) const;

  std::int64_t max_retries = 0;
  Duration initial_delay{};
  Duration max_delay{};
  double multiplier = 1;
  std::function<bool(const std::exception&)> if_exception;
};

}  // namespace detail

/// Which answers are worth another attempt, how often, and after what delay. Once the retries are
/// used up the last answer stands: results are emitted, and an exception fails the job's attempt.
template <class Out>
struct AsyncRetryStrategy {
  detail::RetrySchedule schedule;
  std::function<bool(std::span<const Out>)> if_result;
};

namespace detail {

template <class Out>
class RetryStrategyBuilder {
 public:
  explicit RetryStrategyBuilder(RetrySchedule schedule) : strategy_{std::move(schedule)} {
    strategy_.schedule.check();
  }

  /// Retries when a record's results satisfy the predicate, which runs on the task.
  RetryStrategyBuilder& if_result(std::function<bool(std::span<const Out>)> predicate) {
    strategy_.if_result = std::move(predicate);
    return *this;
  }

  RetryStrategyBuilder& if_exception(std::function<bool(const std::exception&)> predicate) {
    strategy_.schedule.if_exception = std::move(predicate);
    return *this;
  }

  [[nodiscard]] AsyncRetryStrategy<Out> build() const { return strategy_; }

 private:
  AsyncRetryStrategy<Out> strategy_;
};

}  // namespace detail

/// A record gets one attempt and up to `max_retries` more.
struct AsyncRetryStrategies {
  template <class Out>
  struct FixedDelayRetryStrategyBuilder : detail::RetryStrategyBuilder<Out> {
    FixedDelayRetryStrategyBuilder(std::int64_t max_retries, Duration delay)
        : detail::RetryStrategyBuilder<Out>({max_retries, delay, delay}) {}
  };

  /// Each delay of a record is `multiplier` times its last, up to `max_delay`.
  template <class Out>
  struct ExponentialBackoffDelayRetryStrategyBuilder : detail::RetryStrategyBuilder<Out> {
    ExponentialBackoffDelayRetryStrategyBuilder(std::int64_t max_retries, Duration initial_delay,
                                                Duration max_delay, double multiplier)
        : detail::RetryStrategyBuilder<Out>({max_retries, initial_delay, max_delay, multiplier}) {}
  };
};

struct RetryPredicates {
  static constexpr auto empty_result = [](const auto& results) { return results.empty(); };
  static constexpr auto has_exception = [](const std::exception&) { return true; };
};

}  // namespace freshet
