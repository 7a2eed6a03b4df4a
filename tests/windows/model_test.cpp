#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include "scenarios.hpp"

namespace freshet::test {
namespace {

using Catch::Generators::range;

template <TimeDomain Domain>
void check_sliding(int seed, bool wide) {
  CAPTURE(seed);
  Dice dice(seed);
  Rules rules;
  check_assigner(seed, dice, rules, pick_sliding<Domain>(dice, rules, wide), wide);
}

template <TimeDomain Domain>
void check_sessions(int seed, bool wide) {
  CAPTURE(seed);
  Dice dice(seed);
  Rules rules{.domain = Domain, .merges = true};
  const bool in_event_time = Domain == TimeDomain::event_time;
  if (in_event_time && dice.one_in(3)) rules.lateness = Duration(dice.roll(1, 30));
  struct Gap {
    // Now and then one record bridges many sessions.
    Duration operator()(const Event& event) const {
      const bool bridges = wide && event.trail.ends_with("777,");
      return Duration(bridges ? 3000 : least + (per_amount * std::abs(event.amount)));
    }
    std::int64_t least;
    std::int64_t per_amount;
    bool wide;
  };
  const std::int64_t unit = in_event_time ? 1 : 4;
  const Gap gap{unit * dice.roll(1, 6), unit * dice.roll(0, 1), wide};
  rules.assign = [=](const Event& event, Timestamp time) {
    return std::vector<TimeWindow>{{time, time + gap(event)}};
  };
  check_assigner(seed, dice, rules, SessionWindows<Domain>::with_dynamic_gap(gap), wide);
}

TEST_CASE("sliding event-time windows agree with the model") {
  const int seed = GENERATE(range(0, 120));
  check_sliding<TimeDomain::event_time>(seed, seed >= 108);
}

TEST_CASE("event-time sessions agree with the model") {
  const int seed = GENERATE(range(0, 120));
  check_sessions<TimeDomain::event_time>(seed, seed >= 108);
}

TEST_CASE("processing-time windows agree with the model, and fire when the input ends") {
  const int seed = GENERATE(range(0, 40));
  check_sliding<TimeDomain::processing_time>(seed, false);
  check_sessions<TimeDomain::processing_time>(seed, false);
}

}  // namespace
}  // namespace freshet::test
