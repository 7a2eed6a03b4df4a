#include "reconcile.hpp"

#include <chrono>
#include <vector>

#include <catch2/catch_test_macros.hpp>
#include <freshet/api/testing/harness.hpp>

namespace shop {
namespace {

using namespace std::chrono_literals;
using freshet::testing::Harness;
using freshet::testing::Input;
using freshet::testing::Output;
using Outcomes = std::vector<Outcome>;

constexpr freshet::Timestamp start{};

struct Shop {
  void order(const Order& order) const { orders.push(order, order.time); }
  void pay(const Payment& payment) const { payments.push(payment, payment.time); }
  void reach(freshet::Timestamp time) const {
    orders.watermark(time);
    payments.watermark(time);
  }

  Harness job{{.parallelism = 2, .spill = true}};
  Input<Order> orders = job.input<Order>("orders");
  Input<Payment> payments = job.input<Payment>("payments");
  freshet::OperatorStream<Outcome> stream = reconcile(orders.stream(), payments.stream(), 15min);
  Output<Outcome> outcomes = job.output(stream);
  Output<Order> unknown_orders = job.output(stream.get_side_output(stray_orders));
  Output<Payment> unknown_payments = job.output(stream.get_side_output(stray_payments));
};

TEST_CASE_METHOD(Shop, "payments add up, even if they arrive before their order") {
  pay({1, 30, start + 2min});
  pay({1, 70, start + 1min});
  order({1, 100, start});
  reach(start + 1h);
  CHECK(outcomes.take() == Outcomes{{1, "paid", 100}});
  CHECK(unknown_payments.take().empty());
}

TEST_CASE_METHOD(Shop, "a payment counts up to the deadline, and no longer") {
  order({1, 100, start});
  order({2, 100, start + 1min});
  const Payment too_slow{2, 100, start + 16min + 1ms};
  pay(too_slow);
  pay({1, 120, start + 15min});
  reach(start + 16min - 1ms);
  CHECK(outcomes.take() == Outcomes{{1, "overpaid", 120}});
  reach(start + 1h);
  CHECK(outcomes.take() == Outcomes{{2, "timed out", 0}});
  CHECK(unknown_payments.take() == std::vector{too_slow});
}

TEST_CASE_METHOD(Shop, "an open order survives a crash and a change of parallelism") {
  order({1, 100, start});
  pay({1, 40, start + 1min});
  reach(start + 2min);
  const auto snapshot = job.snapshot();
  pay({1, 5, start + 3min});
  reach(start + 4min);

  job.restore(snapshot, 3);
  reach(start + 15min);
  CHECK(outcomes.take() == Outcomes{{1, "timed out", 40}});
}

TEST_CASE_METHOD(Shop, "repeated and late orders are strays") {
  const Order repeated{1, 200, start + 1min};
  const Order late{2, 300, start};
  order({1, 100, start});
  order(repeated);
  reach(start + 2min);
  CHECK(unknown_orders.take() == std::vector{repeated});
  order(late);
  CHECK(unknown_orders.take() == std::vector{late});
}

}  // namespace
}  // namespace shop
