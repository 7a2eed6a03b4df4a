// Orders through a filter that keeps three in four, and a map.

#include <cstdint>

#include <freshet/freshet.hpp>

#include "checksum_sink.hpp"
#include "input.hpp"

namespace bench {
namespace {

void build(freshet::Environment& env) {
  env.from_sequence(0, event_count(env) - 1)
      .map([](std::int64_t index) { return make_order(index); })
      .filter([](const Order& order) { return order.amount > 256; })
      .map([](const Order& order) {
        return mix(order.id * order.status.size() + order.user * order.amount + order.time);
      })
      .sink_to(ChecksumSink());
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return freshet::run(argc, argv, bench::build); }
