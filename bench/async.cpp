// What the async operator costs a record when its answers cost nothing. `--by map` is the same job
// without the operator.

#include <cstdint>

#include <freshet/api/async/coroutine.hpp>
#include <freshet/freshet.hpp>

#include "checksum_sink.hpp"

namespace bench {
namespace {

using freshet::AsyncDataStream;
using Stream = freshet::DataStream<std::int64_t>;
using Future = freshet::ResultFuture<std::int64_t>;

constexpr auto timeout = std::chrono::minutes(1);

Stream answer(const Stream& numbers, const std::string& by, std::int64_t capacity) {
  if (by == "map") return numbers.map([](std::int64_t n) { return n; }).start_new_chain();
  if (by == "return") {
    const auto at_once = [](std::int64_t n, const Future& future) { future.complete(n); };
    return AsyncDataStream::ordered_wait(numbers, at_once, timeout, capacity);
  }
  if (by == "coroutine") {
    const auto echo = [](std::int64_t n) -> boost::asio::awaitable<std::int64_t> { co_return n; };
    return AsyncDataStream::ordered_wait(numbers, echo, timeout, capacity);
  }
  throw freshet::ParameterError("parameter --by must be map, return or coroutine");
}

void build(freshet::Environment& env) {
  const freshet::Parameters& parameters = env.parameters();
  const auto events = parameters.get_required<std::int64_t>("events");
  const std::string by = parameters.get("by", "return", "map, return or coroutine");
  const int capacity = parameters.get("capacity", 100);
  answer(env.from_sequence(1, events), by, capacity).sink_to(ChecksumSink());
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return freshet::run(argc, argv, bench::build); }
