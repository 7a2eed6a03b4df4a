#include "model.hpp"

#include <algorithm>
#include <cstdlib>
#include <format>
#include <map>
#include <utility>

#include <catch2/catch_test_macros.hpp>

namespace freshet::test {
namespace {

using testing::at;

class Model {
 public:
  explicit Model(const Rules& rules) : rules_(rules) {}

  void add(const TimedEvent& event) {
    const Timestamp time = in_event_time() ? event.timestamp : now_;
    bool added = false;
    for (const TimeWindow& assigned : rules_.assign(event.value, time)) {
      const Id id{event.value.key, rules_.merges ? merge(event.value.key, assigned) : assigned};
      if (in_event_time() && removal(id) <= now_) {
        open_.erase(id);
        continue;
      }
      added = true;
      open_[id].records.push_back(event);
      if (fires_on_record(id, event.value, time)) fire(id);
    }
    if (!added && in_event_time() && time + rules_.lateness <= now_) late.push_back(event);
  }

  /// Moves the watermark or the clock.
  void advance(Timestamp time) {
    if (in_event_time() && time <= now_) return;
    now_ = std::max(now_, time);
    while (true) {
      std::optional<std::pair<Timestamp, Id>> next;
      for (const auto& [id, window] : open_) {
        const std::pair due(
            std::min({window.early, window.awaits_end ? id.second.max_timestamp() : end_of_time,
                      removal(id)}),
            id);
        if (due.first <= now_ && due.first != end_of_time && (!next || due < *next)) next = due;
      }
      if (!next) return;
      on_time(next->first, next->second);
    }
  }

  Events fired;
  Events late;

 private:
  using Id = std::pair<int, TimeWindow>;

  struct Window {
    Events records;
    std::int64_t count = 0;
    std::optional<std::int64_t> last_amount;
    bool awaits_end = false;
    bool has_plan = false;
    Timestamp planned = end_of_time;
    /// The timer for `planned`, until it fires.
    Timestamp early = end_of_time;
  };

  bool in_event_time() const { return rules_.domain == TimeDomain::event_time; }
  Timestamp removal(const Id& id) const {
    return later_by(id.second.max_timestamp(), rules_.lateness);
  }

  TimeWindow merge(int key, TimeWindow cover) {
    std::vector<Id> parts;
    for (const auto& [id, window] : open_) {
      if (id.first == key && id.second.start <= cover.end && cover.start <= id.second.end) {
        parts.push_back(id);
      }
    }
    for (const Id& id : parts) cover = cover.cover(id.second);
    if (parts.size() == 1 && parts.front().second == cover) return cover;
    Window merged;
    for (const Id& id : parts) {
      const Window part = open_.extract(id).mapped();
      merged.records.append_range(part.records);
      merged.count += part.count;
      merged.has_plan |= part.has_plan;
      merged.early = merged.planned = std::min(merged.planned, part.planned);
    }
    open_[{key, cover}] = merged;
    return cover;
  }

  bool fires_on_record(const Id& id, const Event& event, Timestamp time) {
    Window& window = open_[id];
    if (rules_.every_count > 0) {
      if (++window.count < rules_.every_count) return false;
      window.count = 0;
      return true;
    }
    if (rules_.every_delta > 0) {
      const bool fires =
          window.last_amount && std::abs(event.amount - *window.last_amount) > rules_.every_delta;
      if (fires || !window.last_amount) window.last_amount = event.amount;
      return fires;
    }
    if (in_event_time() && id.second.max_timestamp() <= now_) return true;
    window.awaits_end = true;
    if (rules_.every_interval > Duration() && !window.has_plan) {
      plan(id, time - (time.time_since_epoch() % rules_.every_interval));
    }
    return false;
  }

  void plan(const Id& id, Timestamp after) {
    Window& window = open_[id];
    window.has_plan = true;
    window.early = window.planned =
        std::min(after + rules_.every_interval, id.second.max_timestamp());
  }

  void on_time(Timestamp time, const Id& id) {
    Window& window = open_[id];
    const bool is_early = window.early == time;
    if (is_early) window.early = end_of_time;
    if (time == id.second.max_timestamp()) {
      window.awaits_end = false;
      if (rules_.every_count == 0 && rules_.every_delta == 0) fire(id);
    } else if (is_early && (in_event_time() || now_ != end_of_time)) {
      plan(id, time);
      fire(id);
    }
    if (time == removal(id)) open_.erase(id);
  }

  void fire(const Id& id) {
    Events& records = open_[id].records;
    if (records.empty()) return;
    if (rules_.evict && !rules_.evicts_after) rules_.evict(records);
    if (const auto result = rules_.compute(id.first, id.second, records)) {
      fired.push_back({*result, id.second.max_timestamp()});
    }
    if (rules_.evict && rules_.evicts_after) rules_.evict(records);
    if (rules_.purges) records.clear();
  }

  const Rules& rules_;
  Timestamp now_ = no_timestamp;
  std::map<Id, Window> open_;
};

Events by_key(Events events) {
  std::ranges::stable_sort(events, {}, [](const TimedEvent& event) { return event.value.key; });
  return events;
}

}  // namespace

void check_against_model(Dice& dice, const Rules& rules, const Build& build, bool wide) {
  const bool spill = !dice.one_in(4);
  testing::Harness job({.parallelism = dice.roll(1, 3), .spill = spill});
  const auto in = job.input<Event>();
  const OperatorStream<Event> results = build(in.stream().key_by(&Event::key));
  const auto out = job.output(results);
  const auto late = job.output(results.get_side_output(late_tag));

  Model model(rules);
  std::int64_t late_count = 0;
  const auto compare = [&] {
    late_count += std::ssize(model.late);
    REQUIRE(by_key(out.take_timed()) == by_key(std::exchange(model.fired, {})));
    REQUIRE(by_key(late.take_timed()) == by_key(std::exchange(model.late, {})));
  };

  const bool in_event_time = rules.domain == TimeDomain::event_time;
  const std::int64_t spread = wide ? 6000 : 40;
  const std::int64_t steps = 30;
  const std::int64_t restore_step = dice.roll(1, steps - 1);
  std::int64_t now = in_event_time ? -3 * spread : 1;
  for (std::int64_t step = 0, serial = 0; step < steps; ++step) {
    if (in_event_time) {
      in.watermark(at(now));
    } else {
      job.set_clock(at(now));
    }
    model.advance(at(now));
    compare();
    if (step == restore_step || dice.one_in(20)) job.restore(job.snapshot(), dice.roll(1, 3));

    Events batch;
    for (std::int64_t left = dice.roll(1, wide ? 120 : 8); left > 0; --left) {
      const Event event{static_cast<int>(dice.roll(0, wide ? 1 : 3)), dice.roll(-5, 5),
                        std::format("{},", serial++)};
      const std::int64_t behind = dice.one_in(5) ? spread : spread / 20;
      batch.push_back({event, at(now + dice.roll(-behind, spread))});
      model.add(batch.back());
    }
    in.push_all(batch);
    model.advance(at(now));
    compare();
    now += 4 * dice.roll(0, dice.one_in(10) ? spread / 2 : spread / 16);
  }
  in.end();
  model.advance(end_of_time);
  compare();
  CHECK(job.finished());
  CHECK(job.counter("numLateRecordsDiverted") == late_count);
  if (spill) CHECK(job.spilled_keys() > 0);
}

}  // namespace freshet::test
