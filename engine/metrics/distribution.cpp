#include "freshet/engine/metrics/distribution.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>

#include "freshet/engine/control/control.pb.h"

namespace freshet::engine {
namespace {

/// Each doubling is divided into this many buckets. Magnitudes below twice that have one each.
constexpr int steps = 16;

std::size_t bucket_of(std::uint64_t magnitude) {
  const int shift = std::max(0, std::bit_width(magnitude / steps) - 1);
  return (static_cast<std::size_t>(shift) * steps) + (magnitude >> shift);
}

}  // namespace

void Distribution::add(std::int64_t value) {
  const auto bits = static_cast<std::uint64_t>(value);
  const std::size_t bucket = bucket_of(value < 0 ? -bits : bits);
  const std::scoped_lock lock(mutex_);
  std::vector<std::uint64_t>& counts = value < 0 ? negative_ : positive_;
  if (bucket >= counts.size()) counts.resize(bucket + 1);
  ++counts[bucket];
  sum_ += static_cast<double>(value);
  min_ = std::min(min_, value);
  max_ = std::max(max_, value);
}

void Distribution::describe(proto::Metric& out) const {
  const std::scoped_lock lock(mutex_);
  proto::Metric::Histogram& histogram = *out.mutable_histogram();
  const auto list = [&](const std::vector<std::uint64_t>& counts, int sign) {
    for (int bucket = 0; const std::uint64_t count : counts) {
      if (count > 0) (*histogram.mutable_buckets())[sign * bucket] = count;
      ++bucket;
    }
  };
  list(positive_, 1);
  list(negative_, -1);
  histogram.set_sum(sum_);
  histogram.set_min(min_);
  histogram.set_max(max_);
}

double Distribution::middle_of(std::int32_t bucket) {
  const int index = std::abs(bucket);
  const int shift = std::max(0, (index / steps) - 1);
  const double width = std::ldexp(1.0, shift);
  return std::copysign(((index - (shift * steps)) * width) + ((width - 1) / 2), bucket);
}

}  // namespace freshet::engine
