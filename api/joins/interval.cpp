#include "freshet/api/joins/interval.hpp"

#include <algorithm>
#include <format>

#include "freshet/engine/base/error.hpp"

namespace freshet::detail {
namespace {

/// The least bound that can be negated.
constexpr Duration least_bound = -Duration::max();

}  // namespace

Interval::Interval(Duration lower, Duration upper)
    : lower_(std::max(lower, least_bound)), upper_(std::max(upper, least_bound)) {
  if (lower > upper) {
    throw Error(std::format("between(): the lower bound, {} ms, is above the upper bound, {} ms",
                            lower.count(), upper.count()));
  }
}

Interval Interval::without_lower_bound() const {
  Interval result = *this;
  if (lower_ < Duration::max()) ++result.lower_;
  return result;
}

Interval Interval::without_upper_bound() const {
  return mirrored().without_lower_bound().mirrored();
}

Interval Interval::mirrored() const {
  Interval result = *this;
  result.lower_ = -upper_;
  result.upper_ = -lower_;
  return result;
}

}  // namespace freshet::detail
