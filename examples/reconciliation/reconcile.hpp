#pragma once

#include <cstdint>
#include <string>

#include <freshet/api/api.hpp>

namespace shop {

struct Order {
  std::int64_t id = 0;
  std::int64_t cents = 0;
  freshet::Timestamp time;
  bool operator==(const Order&) const = default;
};

struct Payment {
  std::int64_t order = 0;
  std::int64_t cents = 0;
  freshet::Timestamp time;
  bool operator==(const Payment&) const = default;
};

/// How an order ended: "paid", "overpaid" or "timed out".
struct Outcome {
  std::int64_t order = 0;
  std::string status;
  std::int64_t paid_cents = 0;
  bool operator==(const Outcome&) const = default;
};

/// Orders that came late, or whose id was that of an open order.
inline const freshet::OutputTag<Order> stray_orders("stray orders");
/// Payments that came late, or that no open order was waiting for.
inline const freshet::OutputTag<Payment> stray_payments("stray payments");

/// Keeps an order open until its payments add up or its time runs out. It gets both streams in
/// event-time order, so it never has to hold a payment that overtook its order.
class Reconcile final
    : public freshet::KeyedCoProcessFunction<std::int64_t, Order, Payment, Outcome> {
 public:
  using Out = freshet::Collector<Outcome>;

  explicit Reconcile(freshet::Duration timeout) : timeout_(timeout) {}

  void open(freshet::RuntimeContext& context) override {
    bill_ = context.value_state<Bill>("bill");
  }

  void process_element1(Order order, Context& context, Out& out) override {
    if (bill_.has_value()) {
      context.output(stray_orders, order);
      return;
    }
    const Bill bill{.due = order.cents, .deadline = context.timestamp() + timeout_};
    context.timer_service().register_event_time_timer(bill.deadline);
    keep_or_settle(bill, context, out);
  }

  void process_element2(Payment payment, Context& context, Out& out) override {
    if (auto bill = bill_.value()) {
      bill->paid += payment.cents;
      keep_or_settle(*bill, context, out);
    } else {
      context.output(stray_payments, payment);
    }
  }

  void on_timer(freshet::Timestamp /*deadline*/, Context& context, Out& out) override {
    out.collect({context.current_key(), "timed out", bill_.value()->paid});
    bill_.clear();
  }

 private:
  struct Bill {
    std::int64_t due = 0;
    std::int64_t paid = 0;
    freshet::Timestamp deadline;
  };

  void keep_or_settle(const Bill& bill, Context& context, Out& out) {
    if (bill.paid < bill.due) {
      bill_.update(bill);
      return;
    }
    out.collect({context.current_key(), bill.paid == bill.due ? "paid" : "overpaid", bill.paid});
    context.timer_service().delete_event_time_timer(bill.deadline);
    bill_.clear();
  }

  freshet::Duration timeout_;
  freshet::ValueState<Bill> bill_;
};

/// Every order gets one outcome or is a stray. A payment counts up to `timeout` after its order.
inline freshet::OperatorStream<Outcome> reconcile(const freshet::DataStream<Order>& orders,
                                                  const freshet::DataStream<Payment>& payments,
                                                  freshet::Duration timeout) {
  return orders.connect(payments)
      .key_by(&Order::id, &Payment::order)
      .in_event_time_order()
      .side_output_late_data(stray_orders, stray_payments)
      .process(Reconcile(timeout))
      .name("Reconcile");
}

}  // namespace shop
