// A count over a million keys, in sessions with a gap of 10 s.

#include <chrono>

#include <freshet/freshet.hpp>

#include "checksum_sink.hpp"
#include "input.hpp"
#include "window_totals.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t one(const Order& /*order*/) { return 1; }

void build(freshet::Environment& env) {
  event_stream<make_order>(env, event_count(env))
      .key_by(&Order::user)
      .window(freshet::EventTimeSessionWindows::with_gap(10s))
      .aggregate(Total<one>(), digest_window)
      .sink_to(ChecksumSink());
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return freshet::run(argc, argv, bench::build); }
