#pragma once

#include "freshet/engine/graph/job_graph.hpp"

namespace freshet::engine {

/// Sets OperatorNode::released_by on each source whose rows could only pile up in front of inputs
/// that wait. A source that some loading input depends on is never paused, so pauses form no cycle.
void settle_paused_sources(JobGraph& graph);

}  // namespace freshet::engine
