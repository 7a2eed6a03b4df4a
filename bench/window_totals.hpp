#pragma once

#include <cstdint>

#include <freshet/freshet.hpp>

#include "input.hpp"

// What the window workloads compute. Its twin is peers/FlinkWindows.java.
namespace bench {

/// Adds up `Term(order)`.
template <auto Term>
struct Total : freshet::AggregateFunction<Order, std::int64_t> {
  std::int64_t create_accumulator() override { return 0; }
  void add(const Order& order, std::int64_t& total) override { total += Term(order); }
  std::int64_t get_result(const std::int64_t& total) override { return total; }
  void merge(std::int64_t& into, std::int64_t other) { into += other; }
};

inline constexpr auto digest_window = [](std::int64_t key, const freshet::TimeWindow& window,
                                         std::int64_t total,
                                         freshet::Collector<std::int64_t>& out) {
  out.collect(window_digest(key, window.start.time_since_epoch().count(),
                            window.end.time_since_epoch().count(), total));
};

}  // namespace bench
