#pragma once

#include <cstdint>
#include <string>

#include <freshet/freshet.hpp>

// A plain struct needs no code to be sent between processes, kept in state or printed.
struct Order {
  std::string customer;
  std::int64_t cents = 0;
  bool operator==(const Order&) const = default;  // For the test.
};

/// For each order, what its customer has spent so far.
inline freshet::DataStream<Order> running_totals(const freshet::DataStream<Order>& orders) {
  return orders.key_by(&Order::customer).reduce([](Order total, const Order& order) {
    total.cents += order.cents;
    return total;
  });
}
