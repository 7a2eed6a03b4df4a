#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "freshet/api/testing/harness.hpp"

// Windows the slow way: every window keeps all its records, in a std::map.
namespace freshet::test {

struct Event {
  int key = 0;
  std::int64_t amount = 0;
  /// Tells records apart, and shows in what order they were combined.
  std::string trail;

  bool operator==(const Event&) const = default;
};

using TimedEvent = testing::Timed<Event>;
using Events = std::vector<TimedEvent>;

struct Rules {
  TimeDomain domain = TimeDomain::event_time;
  std::function<std::vector<TimeWindow>(const Event&, Timestamp)> assign;
  bool merges = false;
  Duration lateness{};

  /// Without one of these three, a window fires at its end.
  std::int64_t every_count = 0;
  Duration every_interval{};
  std::int64_t every_delta = 0;
  bool purges = false;

  std::function<void(Events&)> evict;
  bool evicts_after = false;

  std::function<std::optional<Event>(int key, const TimeWindow&, const Events&)> compute;
};

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  /// From `low` to `high`, inclusive.
  std::int64_t roll(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(engine_() % (high - low + 1));
  }
  bool one_in(std::int64_t count) { return roll(1, count) == 1; }

 private:
  std::mt19937_64 engine_;
};

using Keyed = KeyedStream<Event, int>;
using Build = std::function<OperatorStream<Event>(const Keyed&)>;

inline const OutputTag<Event> late_tag("late");

/// Gives a job and the model the same random records, watermarks and clock, restores the job at
/// random points, and requires the same output for each key after every step. The clock is always
/// 1 modulo 4. A `wide` run keeps hundreds of windows open for each key.
void check_against_model(Dice& dice, const Rules& rules, const Build& build, bool wide = false);

}  // namespace freshet::test
