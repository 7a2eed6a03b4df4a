#include "freshet/api/async/retry_strategy.hpp"

#include <cmath>
#include <format>

#include "freshet/engine/base/error.hpp"

namespace freshet::detail {

void RetrySchedule::check() const {
  if (max_retries < 1) {
    throw Error(std::format("a retry strategy needs at least 1 retry, not {}", max_retries));
  }
  if (initial_delay <= Duration::zero()) {
    throw Error(std::format("a retry's delay must be positive, not {}ms", initial_delay.count()));
  }
  if (max_delay < initial_delay) {
    throw Error(std::format("a retry's longest delay, {}ms, is less than its first, {}ms",
                            max_delay.count(), initial_delay.count()));
  }
  if (std::isnan(multiplier) || multiplier < 1) {
    throw Error(std::format("a retry's multiplier must be at least 1, not {}", multiplier));
  }
}

Duration RetrySchedule::delay(std::uint64_t attempts) const {
  const auto grown = initial_delay * std::pow(multiplier, attempts - 1);
  return grown < max_delay ? std::chrono::floor<Duration>(grown) : max_delay;
}

bool RetrySchedule::takes(const std::exception_ptr& error) const {
  if (!if_exception) return false;
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& thrown) {
    return if_exception(thrown);
  } catch (...) {
    return if_exception(to_error(error));
  }
}

}  // namespace freshet::detail
