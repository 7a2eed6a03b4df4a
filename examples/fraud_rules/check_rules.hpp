#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <utility>

#include <freshet/freshet.hpp>

namespace fraud {

struct Transaction {
  std::string account;
  std::int64_t cents = 0;
  freshet::Timestamp time;
};

/// An account may spend at most `limit_cents` within any span of `period`. A later rule of the same
/// name replaces it, and one whose period is zero withdraws it.
struct Rule {
  std::string name;
  std::int64_t limit_cents = 0;
  freshet::Duration period{};
  freshet::Timestamp time;
};

struct Alert {
  std::string rule;
  std::string account;
  std::int64_t spent_cents = 0;
};

inline const freshet::MapStateDescriptor<std::string, Rule> rules_by_name("rules");

/// Tests each transaction against the rules in force. It needs its input in event-time order.
class CheckRules
    : public freshet::KeyedBroadcastProcessFunction<std::string, Transaction, Rule, Alert> {
 public:
  using Out = freshet::Collector<Alert>;

  /// How long spending is remembered, and so the longest period that a rule can look back over.
  static constexpr freshet::Duration memory = std::chrono::hours(24);

  void open(freshet::RuntimeContext& context) override {
    spent_at_ = context.map_state<freshet::Timestamp, std::int64_t>("spent at");
  }

  void process_element(Transaction transaction, ReadOnlyContext& context, Out& out) override {
    spent_at_.modify(transaction.time, [&](std::int64_t& cents) { cents += transaction.cents; });
    context.timer_service().register_event_time_timer(transaction.time + memory);

    for (const auto& [name, rule] : context.get_broadcast_state(rules_by_name).entries()) {
      const std::int64_t spent = spent_after(transaction.time - rule.period);
      if (spent > rule.limit_cents) out.collect({name, transaction.account, spent});
    }
  }

  void process_broadcast_element(Rule rule, Context& context, Out& /*out*/) override {
    const auto rules = context.get_broadcast_state(rules_by_name);
    if (rule.period == freshet::Duration::zero()) {
      rules.remove(rule.name);
    } else {
      rules.put(rule.name, rule);
    }
  }

  void on_timer(freshet::Timestamp time, OnTimerContext& /*context*/, Out& /*out*/) override {
    spent_at_.remove(time - memory);
  }

 private:
  [[nodiscard]] std::int64_t spent_after(freshet::Timestamp start) const {
    std::int64_t total = 0;
    spent_at_.for_each([&](freshet::Timestamp time, std::int64_t cents) {
      if (time > start) total += cents;
    });
    return total;
  }

  freshet::MapState<freshet::Timestamp, std::int64_t> spent_at_;
};

}  // namespace fraud
