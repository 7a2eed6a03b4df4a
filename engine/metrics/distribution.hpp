#pragma once

#include <cstdint>
#include <mutex>
#include <vector>

namespace freshet::proto {
class Metric;
}

namespace freshet::engine {

/// Counts values in buckets that widen with their size, so that those of subtasks can be added up.
/// It may be used from any thread.
class Distribution {
 public:
  void add(std::int64_t value);
  void describe(proto::Metric& out) const;

  /// The middle of the values that a bucket counts.
  static double middle_of(std::int32_t bucket);

 private:
  mutable std::mutex mutex_;
  /// By the bucket of the magnitude.
  std::vector<std::uint64_t> positive_;
  std::vector<std::uint64_t> negative_;
  double sum_ = 0;
  std::int64_t min_ = INT64_MAX;
  std::int64_t max_ = INT64_MIN;
};

}  // namespace freshet::engine
