#include "freshet/api/streams/stream_node.hpp"

#include <algorithm>

#include "freshet/engine/base/error.hpp"
#include "freshet/engine/embedded/embedded.hpp"

namespace freshet {
namespace detail {
namespace {

void require_same_job(const StreamNode& a, const StreamNode& b) {
  if (a.graph != b.graph) throw Error("streams of two environments cannot be combined");
}

}  // namespace

StreamNode StreamNode::from(GraphPtr graph, engine::OperatorId producer, std::uint32_t output,
                            std::shared_ptr<const engine::Batch> prototype) {
  return {.graph = std::move(graph),
          .edges = {{.from = producer, .output = output, .prototype = std::move(prototype)}}};
}

StreamNode StreamNode::merged_with(const StreamNode& other) const {
  require_same_job(*this, other);
  StreamNode merged{.graph = graph, .edges = edges};
  merged.edges.insert(merged.edges.end(), other.edges.begin(), other.edges.end());
  return merged;
}

StreamNode StreamNode::exchanged(engine::Exchange exchange) const {
  StreamNode result{.graph = graph, .edges = edges, .in_order = in_order};
  for (engine::Edge& edge : result.edges) {
    edge.exchange = exchange;
    edge.key = nullptr;
  }
  return result;
}

StreamNode StreamNode::partitioned(const engine::Partitioner& partitioner) const {
  StreamNode result = exchanged(engine::Exchange::custom);
  for (engine::Edge& edge : result.edges) edge.partitioner = partitioner;
  return result;
}

StreamNode StreamNode::ordered() const {
  StreamNode result = *this;
  result.in_order = true;
  return result;
}

StreamNode StreamNode::keyed(const engine::KeyExtractor& key, std::string type) const {
  StreamNode result = exchanged(engine::Exchange::hash);
  for (engine::Edge& edge : result.edges) edge.key = key;
  result.key_type = std::move(type);
  return result;
}

engine::OperatorId add_operator(engine::OperatorNode node,
                                std::initializer_list<const StreamNode*> inputs, bool stateful) {
  const StreamNode& first = **inputs.begin();
  for (const StreamNode* input : inputs) require_same_job(first, *input);
  const auto suits_keys = [](const StreamNode* in) { return in->key_type || in->broadcasts_state; };
  if (stateful && std::ranges::all_of(inputs, suits_keys)) node.key_type = first.key_type;

  engine::JobGraph& graph = *first.graph;
  const auto id = static_cast<engine::OperatorId>(graph.operators.size());
  graph.operators.push_back(std::move(node));
  for (std::uint32_t index = 0; const StreamNode* input : inputs) {
    for (engine::Edge edge : input->edges) {
      edge.to = id;
      edge.input = index;
      graph.edges.push_back(std::move(edge));
    }
    ++index;
  }
  return id;
}

JobResult execute(const engine::JobGraph& graph) {
  return engine::run_embedded(system_platform(), engine::compile(graph));
}

}  // namespace detail

detail::StreamNode OperatorHandle::side_output(
    const std::string& name, std::shared_ptr<const engine::Batch> prototype) const {
  std::vector<std::string>& names = operator_node().side_outputs;
  if (!std::ranges::contains(names, name)) names.push_back(name);
  const auto index = static_cast<std::uint32_t>(std::ranges::find(names, name) - names.begin());
  return detail::StreamNode::from(graph_, id_, index + 1, std::move(prototype));
}

}  // namespace freshet
