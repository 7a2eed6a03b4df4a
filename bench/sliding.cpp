// A sum over 10,000 keys, in windows of 10 s every 2 s.

#include <chrono>

#include <freshet/freshet.hpp>

#include "checksum_sink.hpp"
#include "input.hpp"
#include "window_totals.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t amount(const Order& order) { return order.amount; }

void build(freshet::Environment& env) {
  event_stream<make_order>(env, event_count(env))
      .key_by([](const Order& order) { return order.user % sliding_keys; })
      .window(freshet::SlidingEventTimeWindows::of(10s, 2s))
      .aggregate(Total<amount>(), digest_window)
      .sink_to(ChecksumSink());
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return freshet::run(argc, argv, bench::build); }
