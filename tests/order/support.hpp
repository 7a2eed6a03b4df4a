#pragma once

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "freshet/api/testing/harness.hpp"

namespace freshet::order_test {

using Catch::Matchers::ContainsSubstring;
using testing::at;
using testing::Harness;
using testing::Timed;
using Ints = std::vector<int>;
using namespace std::chrono_literals;

inline constexpr auto spilled = "numWaitingRecordsSpilled";
inline constexpr auto waiting = "numWaitingRecords";

struct Event {
  int key = 0;
  int value = 0;
  auto operator<=>(const Event&) const = default;
};

/// Draws whole numbers from a closed range.
class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}
  int operator()(int least, int most) {
    return std::uniform_int_distribution(least, most)(random_);
  }

 private:
  std::mt19937 random_;
};

template <class T>
std::vector<T> sorted(std::vector<T> values) {
  std::ranges::sort(values);
  return values;
}

/// The records of both streams, as the operator gets them.
template <class Connected>
auto as_delivered(const Connected& streams) {
  return streams.map([](int first) { return first; }, [](int second) { return second; });
}

/// Pairs each event of the second stream with its key's latest value in the first, or with -1.
class Enrich : public KeyedCoProcessFunction<int, Event, Event, Event> {
 public:
  void open(RuntimeContext& context) override { latest_ = context.value_state<int>("latest"); }
  void process_element1(Event event, Context&, Collector<Event>&) override {
    latest_.update(event.value);
  }
  void process_element2(Event event, Context&, Collector<Event>& out) override {
    out.collect({event.value, latest_.value().value_or(-1)});
  }

 private:
  ValueState<int> latest_;
};

}  // namespace freshet::order_test
