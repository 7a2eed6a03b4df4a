// Orders connected by id with their payments, in event-time order. An order therefore always comes
// first: it waits in state and sets a timer, and its payment deletes both.

#include <chrono>
#include <cstdint>
#include <utility>

#include <freshet/freshet.hpp>

#include "checksum_sink.hpp"
#include "input.hpp"

namespace bench {
namespace {

using Out = freshet::Collector<std::int64_t>;

constexpr std::chrono::seconds patience(5);

class AwaitPayment final
    : public freshet::KeyedCoProcessFunction<std::int64_t, Order, Payment, std::int64_t> {
 public:
  void open(freshet::RuntimeContext& context) override {
    unpaid_ = context.value_state<Order>("unpaid");
  }

  void process_element1(Order order, Context& context, Out& /*out*/) override {
    context.timer_service().register_event_time_timer(due(order));
    unpaid_.update(std::move(order));
  }

  void process_element2(Payment payment, Context& context, Out& out) override {
    const auto order = unpaid_.value();
    if (!order) return;
    unpaid_.clear();
    context.timer_service().delete_event_time_timer(due(*order));
    out.collect(pair_digest(*order, payment));
  }

  void on_timer(freshet::Timestamp time, Context& /*context*/, Out& out) override {
    unpaid_.clear();
    out.collect(time.time_since_epoch().count());
  }

 private:
  static freshet::Timestamp due(const Order& order) {
    return freshet::Timestamp(freshet::Duration(order.time)) + patience;
  }

  freshet::ValueState<Order> unpaid_;
};

void build(freshet::Environment& env) {
  const std::int64_t pairs = event_count(env) / 2;
  event_stream<make_order>(env, pairs)
      .connect(event_stream<make_payment>(env, pairs))
      .key_by(&Order::id, &Payment::order)
      .in_event_time_order()
      .process(AwaitPayment())
      .sink_to(ChecksumSink());
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return freshet::run(argc, argv, bench::build); }
