#pragma once

#include <string>

#include "freshet/engine/graph/job_graph.hpp"

// A compiled graph for people and tools to read. It shows the job's shape and names, and no
// option, parameter or record.
namespace freshet::detail {

/// The shape of Flink's getExecutionPlan(), with further fields.
std::string plan_as_json(const engine::JobGraph& graph);

std::string plan_as_text(const engine::JobGraph& graph);

}  // namespace freshet::detail
