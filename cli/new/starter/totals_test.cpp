#include "totals.hpp"

#include <vector>

#include <catch2/catch_test_macros.hpp>
#include <freshet/api/testing/harness.hpp>

using Orders = std::vector<Order>;

TEST_CASE("each customer has a total of their own, which survives a restart") {
  freshet::testing::Harness job;
  auto orders = job.input<Order>();
  auto totals = job.output(running_totals(orders.stream()));

  orders.push({"a", 1});
  orders.push({"b", 10});
  CHECK(totals.take() == Orders{{"a", 1}, {"b", 10}});

  job.restore(job.snapshot());
  orders.push({"a", 2});
  CHECK(totals.take() == Orders{{"a", 3}});
}
