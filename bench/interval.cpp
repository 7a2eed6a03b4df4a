// Orders joined by id with the payments that come at most a second after them.

#include <chrono>
#include <cstdint>

#include <freshet/freshet.hpp>

#include "checksum_sink.hpp"
#include "input.hpp"

namespace bench {
namespace {

void build(freshet::Environment& env) {
  using namespace std::chrono_literals;
  const std::int64_t pairs = event_count(env) / 2;
  event_stream<make_order>(env, pairs)
      .key_by(&Order::id)
      .interval_join(event_stream<make_payment>(env, pairs).key_by(&Payment::order))
      .between(0s, 1s)
      .process(
          [](const Order& order, const Payment& payment, freshet::JoinContext&,
             freshet::Collector<std::int64_t>& out) { out.collect(pair_digest(order, payment)); })
      .sink_to(ChecksumSink());
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return freshet::run(argc, argv, bench::build); }
