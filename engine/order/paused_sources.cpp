#include "freshet/engine/order/paused_sources.hpp"

#include <algorithm>
#include <vector>

namespace freshet::engine {
namespace {

/// The operators that a source has to wait for; none if it must be read at once.
std::vector<OperatorId> awaited_by(const JobGraph& graph, OperatorId source) {
  // Whether its rows reach an operator at all, and whether they do without waiting on the way.
  std::vector<bool> reached(graph.operators.size());
  std::vector<bool> reached_at_once(graph.operators.size());
  std::vector<bool> has_consumer(graph.operators.size());
  reached[source] = reached_at_once[source] = true;

  std::vector<OperatorId> awaited;
  // Edges are in order of their consumers, which come after their producers.
  for (const Edge& edge : graph.edges) {
    if (!reached[edge.from]) continue;
    reached[edge.to] = has_consumer[edge.from] = true;
    const std::vector<InputOrder>& order = graph.operators[edge.to].input_order;
    if (order.empty() || order[edge.input].kind == InputOrder::Kind::event_time) {
      if (reached_at_once[edge.from]) reached_at_once[edge.to] = true;
    } else if (order[edge.input].kind == InputOrder::Kind::loads_first) {
      return {};
    } else if (!std::ranges::contains(awaited, edge.to)) {
      awaited.push_back(edge.to);
    }
  }
  for (OperatorId id = source; id < graph.operators.size(); ++id) {
    if (reached_at_once[id] && !has_consumer[id]) return {};
  }
  return awaited;
}

}  // namespace

void settle_paused_sources(JobGraph& graph) {
  for (const OperatorNode& node : graph.operators) {
    if (node.serves) graph.operators[*node.serves].released_by = awaited_by(graph, *node.serves);
  }
}

}  // namespace freshet::engine
