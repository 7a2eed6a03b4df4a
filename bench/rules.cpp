// Orders keyed by user, each tested against 100 broadcast rules. The number that match is added to
// the user's score.

#include <cstdint>

#include <freshet/freshet.hpp>

#include "checksum_sink.hpp"
#include "input.hpp"

namespace bench {
namespace {

using Out = freshet::Collector<std::int64_t>;

const freshet::MapStateDescriptor<std::int64_t, Rule> rules_by_id("rules");

class Evaluate final
    : public freshet::KeyedBroadcastProcessFunction<std::int64_t, Order, Rule, std::int64_t> {
 public:
  void open(freshet::RuntimeContext& context) override {
    score_ = context.value_state<std::int64_t>("score");
  }

  void process_element(Order order, ReadOnlyContext& context, Out& out) override {
    const std::int64_t before = score_.value_or(0);
    const std::int64_t after = before + hits(context.get_broadcast_state(rules_by_id), order);
    score_.update(after);
    out.collect(step_digest(order.user, before, after));
  }

  void process_broadcast_element(Rule rule, Context& context, Out& out) override {
    const auto rules = context.get_broadcast_state(rules_by_id);
    const auto replaced = rules.get(rule.id);
    out.collect(step_digest(rule.id, replaced ? replaced->version : -1, rule.version));
    rules.put(rule.id, rule);
  }

 private:
  static std::int64_t hits(freshet::ReadOnlyBroadcastState<std::int64_t, Rule> rules,
                           const Order& order) {
    std::int64_t hits = 0;
    std::int64_t seen = 0;
    for (const auto& [id, rule] : rules.immutable_entries()) {
      hits += matches(rule, order) ? 1 : 0;
      ++seen;
    }
    // The first orders may overtake the first rules.
    for (std::int64_t id = 0; seen < rule_count && id < rule_count; ++id) {
      hits += !rules.contains(id) && matches(make_rule(id), order) ? 1 : 0;
    }
    return hits;
  }

  freshet::ValueState<std::int64_t> score_;
};

void build(freshet::Environment& env) {
  const auto indexes = env.from_sequence(0, event_count(env) - 1);
  const auto rules = indexes.flat_map(publish_rules).broadcast(rules_by_id);
  indexes.map([](std::int64_t index) { return make_order(index); })
      .key_by(&Order::user)
      .connect(rules)
      .process(Evaluate())
      .sink_to(ChecksumSink());
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return freshet::run(argc, argv, bench::build); }
