#include "freshet/engine/metrics/summary.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <ranges>

#include "freshet/engine/control/control.pb.h"
#include "freshet/engine/metrics/distribution.hpp"

namespace freshet::engine {
namespace {

using Parts = std::span<const proto::Metric* const>;
using Values = std::vector<std::pair<std::string, double>>;

double sum_of(auto&& numbers) { return std::ranges::fold_left(numbers, 0.0, std::plus()); }

Values of_histogram(Parts parts) {
  using Part = proto::Metric::Histogram;
  const auto histograms = parts | std::views::transform(&proto::Metric::histogram);
  std::map<std::int32_t, double> buckets;
  for (const Part& part : histograms) {
    for (const auto& [bucket, count] : part.buckets())
      buckets[bucket] += static_cast<double>(count);
  }
  const double count = sum_of(buckets | std::views::values);
  if (count == 0) return {{"count", 0}};
  const auto min =
      static_cast<double>(std::ranges::min(histograms | std::views::transform(&Part::min)));
  const auto max =
      static_cast<double>(std::ranges::max(histograms | std::views::transform(&Part::max)));
  const auto quantile = [&](double share) {
    double seen = 0;
    for (const auto& [bucket, size] : buckets) {
      seen += size;
      if (seen >= share * count) return std::clamp(Distribution::middle_of(bucket), min, max);
    }
    return max;
  };
  return {{"count", count},
          {"mean", sum_of(histograms | std::views::transform(&Part::sum)) / count},
          {"min", min},
          {"p50", quantile(0.5)},
          {"p95", quantile(0.95)},
          {"p99", quantile(0.99)},
          {"max", max}};
}

}  // namespace

Values summarize(Parts parts) {
  if (std::ranges::all_of(parts, &proto::Metric::has_histogram)) return of_histogram(parts);
  if (parts.front()->has_counter()) {
    return {{"count", sum_of(parts | std::views::transform(&proto::Metric::counter))}};
  }
  const auto gauges = parts | std::views::transform(&proto::Metric::gauge);
  const auto [min, max] = std::ranges::minmax(gauges);
  return {{"sum", sum_of(gauges)}, {"min", min}, {"max", max}};
}

}  // namespace freshet::engine
