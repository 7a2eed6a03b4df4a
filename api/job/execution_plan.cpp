#include "freshet/api/job/execution_plan.hpp"

#include <algorithm>
#include <cctype>
#include <format>
#include <vector>

#include <nlohmann/json.hpp>

namespace freshet::detail {
namespace {

using engine::InputOrder;
using engine::OperatorId;
using engine::OperatorNode;
using Json = nlohmann::ordered_json;

/// The graph as its author wrote it, without the operators that deal out sources' splits.
/// Operators and chains are numbered from 1.
struct Plan {
  struct Node {
    const OperatorNode* node = nullptr;
    std::size_t chain = 0;
    std::vector<const engine::Edge*> inputs;
    bool feeds_others = false;
  };

  explicit Plan(const engine::JobGraph& graph) : graph(graph), number_of(graph.operators.size()) {
    std::vector<std::size_t> chain_of(graph.vertices.size());
    for (OperatorId id = 0; id < graph.operators.size(); ++id) {
      if (graph.operators[id].serves) continue;
      std::size_t& chain = chain_of[graph.vertex_of[id]];
      if (chain == 0) chain = ++chains;
      nodes.push_back({.node = &graph.operators[id], .chain = chain});
      number_of[id] = nodes.size();
    }
    for (const engine::Edge& edge : graph.edges) {
      if (number_of[edge.from] == 0 || number_of[edge.to] == 0) continue;
      nodes[number_of[edge.from] - 1].feeds_others = true;
      nodes[number_of[edge.to] - 1].inputs.push_back(&edge);
    }
  }

  /// The name of the side output that an edge reads, or null.
  [[nodiscard]] const std::string* side_output(const engine::Edge& edge) const {
    return edge.output == 0 ? nullptr : &graph.operators[edge.from].side_outputs[edge.output - 1];
  }

  [[nodiscard]] std::string_view order(const engine::Edge& edge) const {
    const std::vector<InputOrder>& orders = graph.operators[edge.to].input_order;
    if (orders.empty()) return "arrival";
    const InputOrder::Kind kind = orders[edge.input].kind;
    return kind == InputOrder::Kind::event_time    ? "event time"
           : kind == InputOrder::Kind::loads_first ? "loads first"
                                                   : "after loading";
  }

  const engine::JobGraph& graph;
  std::vector<std::size_t> number_of;
  std::vector<Node> nodes;
  std::size_t chains = 0;
};

Json input_as_json(const Plan& plan, const engine::Edge& edge) {
  std::string strategy(to_string(edge.exchange));
  for (char& c : strategy) c = static_cast<char>(std::toupper(c));
  Json input{{"id", plan.number_of[edge.from]},
             {"ship_strategy", strategy},
             {"side", edge.input == 0 ? "first" : "second"},
             {"order", plan.order(edge)}};
  if (const std::string* name = plan.side_output(edge)) input["side_output"] = *name;
  return input;
}

std::string input_as_text(const Plan& plan, const Plan::Node& to, const engine::Edge& edge) {
  const std::size_t from = plan.number_of[edge.from];
  const bool two_inputs = std::ranges::contains(to.inputs, 1U, &engine::Edge::input);
  std::string text = two_inputs ? std::format("input {}: ", edge.input + 1) : "input: ";
  text += plan.nodes[from - 1].chain == to.chain ? "chained" : to_string(edge.exchange);
  text += std::format(" from [{}]", from);
  if (const std::string* name = plan.side_output(edge)) {
    text += std::format(", side output '{}'", *name);
  }
  if (!to.node->input_order.empty()) text += std::format(", order: {}", plan.order(edge));
  return text;
}

std::string node_as_text(const Plan& plan, std::size_t index) {
  const Plan::Node& one = plan.nodes[index];
  const OperatorNode& node = *one.node;
  std::string text = std::format("  [{}] {} (uid {})\n", index + 1, node.name, node.uid);
  for (const engine::Edge* edge : one.inputs) {
    text += std::format("      {}\n", input_as_text(plan, one, *edge));
  }
  // A function asks for state, and gives it a time to live, only once it runs.
  if (node.key_type) {
    text += node.state_is_bounded ? "      keyed state: bounded, cleared as time passes\n"
                                  : "      keyed state: UNBOUNDED, unless the job's code clears it "
                                    "or gives it a time to live\n";
  }
  return text;
}

}  // namespace

std::string plan_as_json(const engine::JobGraph& graph) {
  const Plan plan(graph);
  Json nodes = Json::array();
  for (const Plan::Node& one : plan.nodes) {
    const OperatorNode& node = *one.node;
    const char* pact = one.inputs.empty() ? "Data Source"
                       : one.feeds_others ? "Operator"
                                          : "Data Sink";
    const char* state = !node.key_type ? "none" : node.state_is_bounded ? "bounded" : "unbounded";
    Json json{{"id", nodes.size() + 1},
              {"type", node.name},
              {"pact", pact},
              {"contents", node.name},
              {"parallelism", node.parallelism},
              {"uid", node.uid},
              {"chain", one.chain},
              {"keyed_state", state}};
    for (const engine::Edge* edge : one.inputs) {
      json["predecessors"].push_back(input_as_json(plan, *edge));
    }
    nodes.push_back(std::move(json));
  }
  return Json{{"nodes", nodes}}.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string plan_as_text(const engine::JobGraph& graph) {
  const Plan plan(graph);
  std::vector<std::string> chains(plan.chains);
  for (std::size_t index = 0; index < plan.nodes.size(); ++index) {
    const Plan::Node& one = plan.nodes[index];
    std::string& text = chains[one.chain - 1];
    if (text.empty()) {
      text = std::format("Chain {}, parallelism {}\n", one.chain, one.node->parallelism);
    }
    text += node_as_text(plan, index);
  }
  return std::ranges::fold_left(chains, std::string(), std::plus());
}

}  // namespace freshet::detail
