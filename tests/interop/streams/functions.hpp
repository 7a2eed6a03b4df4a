#pragma once

#include <algorithm>
#include <cstdint>
#include <format>
#include <string>
#include <vector>

#include "jobs.hpp"

// Functions that several jobs use. The twin of ../flink/Functions.java.
namespace freshet::interop {

using Out = Collector<std::string>;

inline std::int64_t millis(Timestamp time) { return time.time_since_epoch().count(); }

inline std::string text(const std::string& result) { return result; }
inline std::string text(const Event& event) {
  return std::format("key={} value={} id={}", event.key, event.value, event.id);
}
inline std::string text(const TimeWindow& window) {
  return std::format("{}..{}", millis(window.start), millis(window.end));
}
inline std::string text(GlobalWindow /*window*/) { return "global"; }

inline DataStream<std::string> as_text(const DataStream<std::string>& results) { return results; }
inline DataStream<std::string> as_text(const DataStream<Event>& events) {
  return events.map([](const Event& event) { return text(event); });
}

/// An operator's main output, and its side outputs of events under these names.
template <class T>
Outputs outputs_of(const OperatorStream<T>& results, const std::vector<std::string>& sides = {}) {
  Outputs outputs{{"main", as_text(results)}};
  for (const std::string& name : sides) {
    outputs.emplace(name, as_text(results.get_side_output(OutputTag<Event>(name))));
  }
  return outputs;
}

/// Associative and commutative.
inline Event add(Event first, Event second) {
  return {std::min(first.key, second.key), first.value + second.value, first.id + second.id};
}

/// Neither associative nor commutative, so it shows the order of its calls.
inline Event chain(Event first, Event second) {
  return {first.key, (first.value * 31 + second.value) % 1'000'003, second.id};
}

/// The events' ids: in their own order, or sorted where Flink leaves that open.
std::string ids(const auto& events, bool sorted) {
  std::vector<std::int64_t> ids;
  for (const Event& event : events) ids.push_back(event.id);
  if (sorted) std::ranges::sort(ids);
  return std::format("{}", ids);
}

std::int64_t increment(const auto& count) {
  count.update(count.value_or(0) + 1);
  return count.value_or(0);
}

struct Sums {
  std::int64_t count = 0;
  std::int64_t sum = 0;
  std::int64_t squares = 0;
};

/// The count, sum and sum of squares of values.
struct Moments final : AggregateFunction<Event, Sums, std::string> {
  Sums create_accumulator() override { return {}; }
  void add(const Event& event, Sums& sums) override {
    merge(sums, {1, event.value, event.value * event.value});
  }
  static void merge(Sums& into, const Sums& other) {
    into = {into.count + other.count, into.sum + other.sum, into.squares + other.squares};
  }
  std::string get_result(const Sums& sums) override {
    return std::format("count={} sum={} squares={}", sums.count, sums.sum, sums.squares);
  }
};

/// The stock reductions, of a keyed stream or of its windows.
OperatorStream<Event> reduce_by_field(const Job& job, const auto& events) {
  const std::string function = job.text("function");
  const bool first = !function.starts_with("last_");
  if (function == "sum") return events.sum(&Event::value);
  if (function == "min") return events.min(&Event::value);
  if (function == "max") return events.max(&Event::value);
  if (function.ends_with("min_by")) return events.min_by(&Event::value, first);
  if (function.ends_with("max_by")) return events.max_by(&Event::value, first);
  job.throw_unknown("function");
}

}  // namespace freshet::interop
