#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

namespace freshet::proto {
class Metric;
}

namespace freshet::engine {

/// The MetricStatus::values of one metric, given its parts in one or more subtasks.
std::vector<std::pair<std::string, double>> summarize(std::span<const proto::Metric* const> parts);

}  // namespace freshet::engine
