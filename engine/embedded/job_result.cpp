#include "freshet/engine/embedded/job_result.hpp"

#include <format>

#include "freshet/engine/base/error.hpp"

namespace freshet {

std::int64_t JobResult::counter(std::string_view name) const {
  std::optional<std::int64_t> sum;
  for (const engine::MetricStatus& metric : metrics) {
    if (metric.name != name || metric.values.size() != 1) continue;
    sum = sum.value_or(0) + static_cast<std::int64_t>(metric.values.front().second);
  }
  if (!sum) throw Error(std::format("the job has no counter named '{}'", name));
  return *sum;
}

}  // namespace freshet
