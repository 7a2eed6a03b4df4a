#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <format>
#include <optional>
#include <ranges>
#include <vector>

#include "model.hpp"

// Random ways to set up a windowed stream, each beside what it means to the model.
namespace freshet::test {

/// Neither commutative nor, in its amounts, associative.
inline Event chain(Event so_far, const Event& next) {
  so_far.amount = ((so_far.amount * 31) + next.amount) % 1'000'003;
  so_far.trail += next.trail;
  return so_far;
}

/// Associative, but not commutative.
inline Event concatenate(Event so_far, const Event& next) {
  so_far.amount += next.amount;
  so_far.trail += next.trail;
  return so_far;
}

struct SumOfSquares : AggregateFunction<Event, std::int64_t, Event> {
  std::int64_t create_accumulator() override { return 0; }
  void add(const Event& event, std::int64_t& sum) override {
    sum += (event.amount * event.amount) + std::stol(event.trail);
  }
  Event get_result(const std::int64_t& sum) override { return {.amount = sum}; }
  void merge(std::int64_t& into, std::int64_t other) { into += other; }
};

inline Event labelled(int key, const TimeWindow& window, Event result) {
  return {key, result.amount, std::format("{} {}", to_text(window), result.trail)};
}
inline Event labelled(int key, const GlobalWindow& /*window*/, Event result) {
  return labelled(key, detail::all_time, std::move(result));
}

template <class Reduce>
std::optional<Event> reduced(const Events& records, Reduce reduce) {
  return std::ranges::fold_left_first(records | std::views::transform(&TimedEvent::value), reduce);
}

/// Picks one of process(), reduce() and aggregate(), with a step that shows the window.
template <class MakeWindows>
Build pick_function(Dice& dice, Rules& rules, MakeWindows windows) {
  using Window = std::invoke_result_t<MakeWindows, Keyed>::Window;
  const auto reduce = rules.merges ? concatenate : chain;
  const auto label = [](int key, const Window& window, Event result, Collector<Event>& out) {
    out.collect(labelled(key, window, std::move(result)));
  };
  const std::int64_t choice = dice.roll(0, 2);
  rules.compute = [=](int key, const TimeWindow& window, const Events& records) {
    if (choice != 2) return labelled(key, window, *reduced(records, reduce));
    std::int64_t sum = 0;
    for (const TimedEvent& record : records) SumOfSquares().add(record.value, sum);
    return labelled(key, window, {.amount = sum});
  };
  return [=](const Keyed& keyed) {
    const auto windowed = windows(keyed).side_output_late_data(late_tag);
    if (choice == 1) return windowed.reduce(reduce, label);
    if (choice == 2) return windowed.aggregate(SumOfSquares(), label);
    return windowed.process([=](int key, WindowContext<Window>& context,
                                const Iterable<Event>& records, Collector<Event>& out) {
      label(key, context.window(), *std::ranges::fold_left_first(records, reduce), out);
    });
  };
}

inline double distance(const Event& a, const Event& b) {
  return static_cast<double>(std::abs(a.amount - b.amount));
}

inline void keep_last(Events& records, std::int64_t count) {
  records.erase(records.begin(), records.end() - std::min(count, std::ssize(records)));
}

/// Picks a stock trigger, and returns what sets it on a windowed stream.
inline auto pick_trigger(Dice& dice, Rules& rules) {
  const std::int64_t trigger = dice.roll(0, rules.merges ? 2 : 3);
  const std::int64_t n = dice.roll(1, 4);
  rules.every_count = trigger == 1 ? n : 0;
  rules.every_interval = Duration(trigger == 2 ? 4 * n : 0);
  rules.every_delta = trigger == 3 ? n : 0;
  rules.purges = dice.one_in(3);
  return [=](const auto& windowed) {
    const auto with = [&](const auto& chosen) {
      return rules.purges ? windowed.trigger(PurgingTrigger::of(chosen)) : windowed.trigger(chosen);
    };
    const bool in_event_time = rules.domain == TimeDomain::event_time;
    if (trigger == 1) return with(CountTrigger::of(n));
    if (trigger == 3) return with(DeltaTrigger::of(n, distance));
    if (trigger == 0)
      return in_event_time ? with(EventTimeTrigger()) : with(ProcessingTimeTrigger());
    return in_event_time ? with(ContinuousEventTimeTrigger::of(rules.every_interval))
                         : with(ContinuousProcessingTimeTrigger::of(rules.every_interval));
  };
}

/// The same for a stock evictor, or none.
inline auto pick_evictor(Dice& dice, Rules& rules) {
  const std::int64_t evictor = dice.roll(-2, 3);
  const std::int64_t n = dice.roll(1, 4);
  const bool after = rules.evicts_after = dice.one_in(2);
  rules.evict = [=](Events& records) {
    const Timestamp newest = std::ranges::max(records, {}, &TimedEvent::timestamp).timestamp;
    const Event last = records.back().value;
    if (evictor == 1) keep_last(records, n);
    std::erase_if(records, [&](const TimedEvent& record) {
      return (evictor == 2 && newest - record.timestamp >= Duration(3 * n)) ||
             (evictor == 3 && distance(record.value, last) >= 2 * n);
    });
  };
  return [=](const auto& windowed) {
    if (evictor == 1) return windowed.evictor(CountEvictor::of(n, after));
    if (evictor == 2) return windowed.evictor(TimeEvictor::of(Duration(3 * n), after));
    return evictor == 3 ? windowed.evictor(DeltaEvictor::of(2 * n, distance, after)) : windowed;
  };
}

inline auto pick_policies(Dice& dice, Rules& rules) {
  const auto with_trigger = pick_trigger(dice, rules);
  const auto with_evictor = pick_evictor(dice, rules);
  return [=](const auto& windowed) { return with_evictor(with_trigger(windowed)); };
}

/// Picks windows that tumble, overlap or hop, and in event time perhaps a lateness.
template <TimeDomain Domain>
SlidingWindows<Domain> pick_sliding(Dice& dice, Rules& rules, bool wide) {
  const std::int64_t unit = Domain == TimeDomain::event_time ? 1 : 4;
  const std::int64_t slide = dice.roll(1, 12);
  const Duration size(unit * (dice.one_in(4) ? slide : dice.roll(1, wide ? 3 * slide : 40)));
  const Duration step(unit * slide);
  const Duration offset(unit * dice.roll(1 - slide, slide - 1));
  rules.domain = Domain;
  if (unit == 1 && dice.one_in(2)) rules.lateness = Duration(dice.roll(1, wide ? 900 : 30));
  rules.assign = [=](const Event&, Timestamp time) {
    std::vector<TimeWindow> windows;
    for (Timestamp start = time; start > time - size; --start) {
      if ((start.time_since_epoch() - offset) % step == Duration()) {
        windows.push_back({start, start + size});
      }
    }
    return windows;
  };
  return SlidingWindows<Domain>::of(size, step, offset);
}

/// Runs the model check on an assigner's windows: as they come for even seeds, else with policies.
template <class Assigner>
void check_assigner(std::uint64_t seed, Dice& dice, Rules& rules, Assigner assigner, bool wide) {
  std::optional<decltype(pick_policies(dice, rules))> policies;
  if (seed % 2 == 1) policies.emplace(pick_policies(dice, rules));
  const Build build = pick_function(dice, rules, [&](const Keyed& keyed) {
    const auto windowed = keyed.window(assigner).allowed_lateness(rules.lateness);
    return policies ? (*policies)(windowed) : windowed;
  });
  check_against_model(dice, rules, build, wide);
}

}  // namespace freshet::test
