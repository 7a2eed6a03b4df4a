// Raises an alert when an account spends more than a rule allows. The rules are a stream too, so
// they change while the job runs. Both streams are taken in event-time order, so each transaction
// meets exactly the rules of its own time, at any parallelism and in any replay.

#include <chrono>
#include <vector>

#include <freshet/freshet.hpp>

#include "check_rules.hpp"

namespace fraud {
namespace {

using namespace std::chrono_literals;

constexpr freshet::Timestamp day = std::chrono::sys_days(2026y / 3 / 2);

std::vector<Rule> rule_changes() {
  return {
      {.name = "burst", .limit_cents = 50'000, .period = 10min, .time = day},
      {.name = "daily", .limit_cents = 200'000, .period = 24h, .time = day},
      {.name = "burst", .limit_cents = 20'000, .period = 10min, .time = day + 12h},
      {.name = "daily", .time = day + 18h},
  };
}

std::vector<Transaction> transactions() {
  return {
      {"A-1", 30'000, day + 9h},         // Within all limits.
      {"A-1", 25'000, day + 9h + 8min},  // A burst, with the next.
      {"A-1", 5'000, day + 9h + 6min},   // Out of order.
      {"B-2", 45'000, day + 10h},        // Within the first burst limit.
      {"B-2", 45'000, day + 13h},        // Above the second.
      {"B-2", 120'000, day + 17h},       // Above both limits.
      {"B-2", 1'000, day + 19h},         // The daily limit is gone.
  };
}

template <class T>
auto timed(freshet::Environment& env, const std::vector<T>& records) {
  return env.from_collection(records).assign_timestamps_and_watermarks(
      freshet::WatermarkStrategy<T>::for_bounded_out_of_orderness(5min).with_timestamp_assigner(
          &T::time));
}

void build(freshet::Environment& env) {
  timed(env, transactions())
      .key_by(&Transaction::account)
      .connect(timed(env, rule_changes()).broadcast(rules_by_name))
      .in_event_time_order()
      .process(CheckRules())
      .name("Check rules")
      .print();
}

}  // namespace
}  // namespace fraud

int main(int argc, char** argv) { return freshet::run(argc, argv, fraud::build); }
