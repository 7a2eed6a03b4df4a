// Orders connected by id with their payments. The first of a pair to arrive waits in state and sets
// a timer, and the second deletes both.

#include <chrono>
#include <cstdint>
#include <utility>

#include <freshet/freshet.hpp>

#include "checksum_sink.hpp"
#include "input.hpp"

namespace bench {
namespace {

using Out = freshet::Collector<std::int64_t>;

class Reconcile final
    : public freshet::KeyedCoProcessFunction<std::int64_t, Order, Payment, std::int64_t> {
 public:
  void open(freshet::RuntimeContext& context) override {
    order_ = context.value_state<Order>("order");
    payment_ = context.value_state<Payment>("payment");
  }

  void process_element1(Order order, Context& context, Out& out) override {
    if (const auto payment = payment_.value()) {
      payment_.clear();
      context.timer_service().delete_event_time_timer(deadline(payment->time));
      out.collect(pair_digest(order, *payment));
    } else {
      context.timer_service().register_event_time_timer(deadline(order.time));
      order_.update(std::move(order));
    }
  }

  void process_element2(Payment payment, Context& context, Out& out) override {
    if (const auto order = order_.value()) {
      order_.clear();
      context.timer_service().delete_event_time_timer(deadline(order->time));
      out.collect(pair_digest(*order, payment));
    } else {
      context.timer_service().register_event_time_timer(deadline(payment.time));
      payment_.update(payment);
    }
  }

  void on_timer(freshet::Timestamp time, Context& /*context*/, Out& out) override {
    order_.clear();
    payment_.clear();
    out.collect(time.time_since_epoch().count());
  }

 private:
  static freshet::Timestamp deadline(std::int64_t time) {
    return freshet::Timestamp(freshet::Duration(time) + std::chrono::seconds(5));
  }

  freshet::ValueState<Order> order_;
  freshet::ValueState<Payment> payment_;
};

void build(freshet::Environment& env) {
  const std::int64_t pairs = event_count(env) / 2;
  event_stream<make_order>(env, pairs)
      .connect(event_stream<make_payment>(env, pairs))
      .key_by(&Order::id, &Payment::order)
      .process(Reconcile())
      .sink_to(ChecksumSink());
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return freshet::run(argc, argv, bench::build); }
