#include <numeric>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include "scenarios.hpp"

namespace freshet::test {
namespace {

using namespace std::chrono_literals;
using Catch::Generators::range;
using testing::at;

/// Picks a stock reduction, all of which depend on the order of arrival.
template <class MakeWindows>
Build pick_reduction(Dice& dice, Rules& rules, MakeWindows windows) {
  const std::int64_t choice = dice.roll(0, 2);
  const bool first = dice.one_in(2);
  rules.compute = [=](int, const TimeWindow&, const Events& records) {
    return reduced(records, [=](Event a, const Event& b) {
      if (choice == 0) a.amount += b.amount;
      if (choice == 1) a.amount = std::max(a.amount, b.amount);
      return choice == 2 && (b.amount < a.amount || (b.amount == a.amount && !first)) ? b : a;
    });
  };
  return [=](const Keyed& keyed) {
    const auto windowed = windows(keyed).side_output_late_data(late_tag);
    if (choice == 0) return windowed.sum(&Event::amount);
    return choice == 1 ? windowed.max(&Event::amount) : windowed.min_by(&Event::amount, first);
  };
}

TEST_CASE("stock reductions on slices give what they would record by record") {
  const int seed = GENERATE(range(0, 70));
  CAPTURE(seed);
  const bool wide = seed >= 62;
  Dice dice(seed);
  Rules rules;
  const auto assigner = pick_sliding<TimeDomain::event_time>(dice, rules, wide);
  const Build build = pick_reduction(dice, rules, [&](const Keyed& keyed) {
    return keyed.window(assigner).allowed_lateness(rules.lateness);
  });
  check_against_model(dice, rules, build, wide);
}

TEST_CASE("count windows agree with the model") {
  const int seed = GENERATE(range(0, 60));
  CAPTURE(seed);
  Dice dice(seed);
  const bool wide = seed >= 56;
  const bool tumbles = !wide && dice.one_in(3);
  const std::int64_t size = wide ? 300 : dice.roll(2, 9);
  const std::int64_t slide = tumbles ? size : dice.roll(1, wide ? 3 : 6);
  Rules rules{.domain = TimeDomain::processing_time,
              .assign = [](const Event&, Timestamp) { return std::vector{detail::all_time}; },
              .every_count = slide,
              .purges = tumbles,
              .evict = [=](Events& records) { keep_last(records, size); }};
  const auto windows = [&](const Keyed& keyed) {
    return tumbles ? keyed.count_window(size) : keyed.count_window(size, slide);
  };
  const Build build =
      seed % 2 == 0 ? pick_function(dice, rules, windows) : pick_reduction(dice, rules, windows);
  check_against_model(dice, rules, build, wide);
}

TEST_CASE("the work for a record and a window does not grow with the overlap") {
  const Duration size = GENERATE(as<Duration>(), 10s, 1h);
  const std::int64_t seconds = 9000;
  std::int64_t calls = 0;
  testing::Harness job;
  const auto in = job.input<std::int64_t>();
  const auto out = job.output(in.stream()
                                  .window_all(SlidingEventTimeWindows::of(size, 1s))
                                  .reduce(commutative([&calls](std::int64_t a, std::int64_t b) {
                                    ++calls;
                                    return a + b;
                                  })));
  in.watermark(at(-1));
  // Each second has a record in time and, at every other watermark, one that is behind it.
  std::vector<std::int64_t> expected(seconds + (size / 1s) + 1);
  for (std::int64_t second = 0; second < seconds; second += 2) {
    for (const std::int64_t own : {second, second + 1, second - 1}) {
      in.push(1, at(own * 1000));
      ++expected[std::max(own, second)];
      --expected[own + (size / 1s)];
    }
    in.watermark(at(((second + 2) * 1000) - 1));
  }
  in.end();
  std::partial_sum(expected.begin(), expected.end(), expected.begin());
  std::erase(expected, 0);
  CHECK(out.take() == expected);
  CHECK(calls < 6 * std::ssize(expected));
}

}  // namespace
}  // namespace freshet::test
