// Matches payments with their orders, and reports the orders that are not paid in time.

#include <chrono>

#include <freshet/freshet.hpp>

#include "reconcile.hpp"

namespace {

using namespace std::chrono_literals;
using shop::Order;
using shop::Payment;

constexpr freshet::Timestamp noon = std::chrono::sys_days(2025y / 3 / 1) + 12h;

template <class T>
freshet::DataStream<T> timed(const freshet::DataStream<T>& stream) {
  return stream.assign_timestamps_and_watermarks(
      freshet::WatermarkStrategy<T>::for_bounded_out_of_orderness(5min).with_timestamp_assigner(
          &T::time));
}

}  // namespace

int main(int argc, char** argv) {
  return freshet::run(argc, argv, [](freshet::Environment& env) {
    const auto orders = env.from_elements(Order{1, 1200, noon}, Order{3, 800, noon + 2min},
                                          Order{2, 450, noon + 1min});
    const auto payments =
        env.from_elements(Payment{1, 700, noon + 3min}, Payment{3, 900, noon + 5min},
                          Payment{1, 500, noon + 4min}, Payment{2, 450, noon + 20min});

    const auto outcomes = shop::reconcile(timed(orders), timed(payments), 15min);
    outcomes.print();
    outcomes.get_side_output(shop::stray_orders).print("stray");
    outcomes.get_side_output(shop::stray_payments).print("stray");
  });
}
