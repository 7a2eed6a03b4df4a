#include <utility>

#include "freshet/engine/base/bytes.hpp"
#include "freshet/engine/config/options.hpp"
#include "freshet/engine/control/control.pb.h"
#include "freshet/engine/graph/job_graph.hpp"

namespace freshet::engine {
namespace {

std::uint64_t fingerprint(const JobGraph& graph) {
  ByteWriter shape;
  for (OperatorId id = 0; id < graph.operators.size(); ++id) {
    const OperatorNode& node = graph.operators[id];
    shape.write_string(node.uid);
    shape.write_string(node.key_type.value_or(""));
    shape.write_varint(node.parallelism);
    shape.write_varint(graph.vertex_of[id]);
    for (const InputOrder& order : node.input_order) {
      shape.write_varint(std::to_underlying(order.kind));
    }
  }
  for (const Edge& edge : graph.edges) {
    for (const std::uint32_t part : {edge.from, edge.output, edge.to, edge.input}) {
      shape.write_varint(part);
    }
    shape.write_varint(std::to_underlying(edge.exchange));
  }
  return stable_hash(shape.view());
}

void describe(const JobGraph& graph, const Vertex& vertex, proto::JobPlan::Vertex& out) {
  const OperatorId head = vertex.operators.front();
  out.set_parallelism(vertex.parallelism);
  out.set_auxiliary(graph.operators[head].serves.has_value());
  for (const OperatorId id : vertex.operators) {
    const OperatorNode& node = graph.operators[id];
    out.mutable_name()->append(id == head ? "" : " -> ").append(node.name);
    proto::JobPlan::Operator& described = *out.add_operators();
    described.set_uid(node.uid);
    described.set_name(node.name);
  }
  for (const Edge& edge : graph.edges) {
    if (edge.to != head) continue;
    proto::JobPlan::Input& input = *out.add_inputs();
    input.set_vertex(graph.vertex_of[edge.from]);
    input.set_exchange(to_string(edge.exchange));
  }
}

}  // namespace

proto::JobPlan to_plan(const JobGraph& graph) {
  proto::JobPlan plan;
  plan.set_name(graph.config.get(options::job_name));
  for (const Vertex& vertex : graph.vertices) describe(graph, vertex, *plan.add_vertices());
  for (const auto& [key, value] : graph.config.entries()) (*plan.mutable_config())[key] = value;
  for (const std::string& value : graph.shipped) plan.add_shipped(value);
  plan.set_fingerprint(fingerprint(graph));
  return plan;
}

}  // namespace freshet::engine
