#include "freshet/api/functions/runtime_context.hpp"

#include <vector>

#include "freshet/engine/state/key_column.hpp"

namespace freshet {
namespace {

/// Whether watermarks reach the operator on any of its inputs.
bool has_event_time(const engine::JobGraph& graph, engine::OperatorId id) {
  std::vector<bool> upstream(id + 1);
  upstream[id] = true;
  for (engine::OperatorId next = id; next > 0; --next) {
    if (!upstream[next]) continue;
    for (const engine::Edge& edge : graph.edges) {
      if (edge.to != next) continue;
      if (graph.operators[edge.from].watermarks == engine::Watermarks::own) return true;
      upstream[edge.from] = true;
    }
  }
  return false;
}

}  // namespace

RuntimeContext::RuntimeContext(engine::OperatorContext& context, const detail::AnyCollector* main)
    : context_(&context), clock_{.main = main}, keyed_state_(context.keyed_state()) {
  const engine::JobGraph& graph = context.job().graph;
  clock_.has_event_time =
      keyed_state_ != nullptr && has_event_time(graph, graph.find(operator_uid()));
}

std::uint32_t RuntimeContext::parallelism_of(std::string_view uid) const {
  const engine::JobGraph& graph = context_->job().graph;
  return graph.operators[graph.find(uid)].parallelism;
}

bool RuntimeContext::owns_key(std::string_view key) const {
  return engine::subtask_of(engine::key_group_of(engine::key_hash(key)), parallelism()) ==
         subtask_index();
}

void detail::throw_not_keyed() {
  throw Error("keyed state and timers need a keyed stream: call key_by() first");
}

}  // namespace freshet
