// A running sum over a million uniform keys, emitted on every record.

#include <cstdint>

#include <freshet/freshet.hpp>

#include "checksum_sink.hpp"
#include "input.hpp"

namespace bench {
namespace {

void build(freshet::Environment& env) {
  env.from_sequence(0, event_count(env) - 1)
      .map([](std::int64_t index) { return make_order(index); })
      .key_by(&Order::user)
      .reduce([](Order total, const Order& order) {
        total.id = order.id;
        total.amount += order.amount;
        return total;
      })
      .map([](const Order& total) {
        return step_digest(total.user, total.amount - amount_of(total.id), total.amount);
      })
      .sink_to(ChecksumSink());
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return freshet::run(argc, argv, bench::build); }
