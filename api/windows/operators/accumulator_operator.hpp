#pragma once

#include <optional>
#include <utility>

#include "freshet/api/windows/assigners/grid.hpp"
#include "freshet/api/windows/operators/window_operator.hpp"
#include "freshet/api/windows/state/sorted_state.hpp"

namespace freshet::detail {

template <class Acc>
struct OpenWindow {
  Timestamp end;
  Acc accumulator;
};

/// Tumbling, sliding and session windows that have one accumulator each, and fire once, at their
/// end. A key's windows end in the order in which they start, so its alarm is for the first.
template <class T, class Assigner, class Fold, class Emitter>
class AccumulatorOperator final : public WindowOperator<T, Fold, Emitter> {
 public:
  AccumulatorOperator(const WindowSettings<T>& settings, Assigner assigner, Fold fold,
                      Emitter emitter)
      : AccumulatorOperator::WindowOperator(settings, std::move(fold), std::move(emitter)),
        assigner_(std::move(assigner)) {}

  void open() override {
    if constexpr (Assigner::merges_windows) {
      this->open_windows("sessions", /*fires_once=*/true);
    } else {
      this->open_windows("windows of " + assigner_.grid().describe(), /*fires_once=*/true);
    }
    windows_ = Windows(this->runtime_.backend(), "freshet.accumulators");
  }

  void process_batch(Records<T>& records) override {
    this->add_each(records, [&](T& value, Timestamp time) {
      bool added = false;
      windows_.modify([&](View& view) {
        if constexpr (Assigner::merges_windows) {
          added = add_to_session(view, value, assigner_.session_of(value, time));
        } else {
          added = add_to_windows(view, value, time);
        }
      });
      return added;
    });
  }

 private:
  using Acc = Fold::Acc;

  /// By start.
  using Windows = SortedState<Timestamp, OpenWindow<Acc>, Alarm>;
  using View = Windows::View;
  using Entry = Windows::Entry;

  void on_alarm(Timestamp time, TimeDomain /*domain*/) override {
    windows_.modify([&](View& view) {
      view.head() = {};
      Entry* first = view.first();
      if (first != nullptr && window_of(*first).max_timestamp() <= time) {
        const TimeWindow window = window_of(*first);
        this->fire(window, std::move(first->value.accumulator));
        this->retire(window);
        view.erase(first);
        first = view.first();
      }
      if (first != nullptr) this->runtime_.ring_by(view.head(), window_of(*first).max_timestamp());
    });
  }

  static TimeWindow window_of(const Entry& entry) { return {entry.key, entry.value.end}; }

  [[nodiscard]] bool has_passed(const TimeWindow& window) const {
    return window.max_timestamp() <= this->runtime_.passed();
  }

  Entry* insert(View& view, const TimeWindow& window, Acc accumulator) {
    this->runtime_.ring_by(view.head(), window.max_timestamp());
    return view.insert(window.start, {window.end, std::move(accumulator)});
  }

  bool add_to_windows(View& view, const T& value, Timestamp time) {
    const Grid& grid = assigner_.grid();
    if (!slice_.contains(time)) slice_ = grid.slice_of(time);
    Timestamp start = slice_.first_start;
    if (has_passed(grid.window_from(start))) [[unlikely]]
      start = grid.first_start(this->runtime_.passed() + Duration(1));
    if (start > time) return false;

    for (Entry* entry = view.from(start);; entry = view.next(entry)) {
      if (entry != nullptr && entry->key == start) {
        this->fold_.add(entry->value.accumulator, value);
      } else {
        entry = insert(view, grid.window_from(start), this->fold_.first(value));
      }
      start += grid.slide;
      if (start > time) return true;
    }
  }

  bool add_to_session(View& view, T& value, const TimeWindow& window) {
    Entry* last = last_touching(view, window);
    if (last == nullptr) {
      if (has_passed(window)) return false;
      insert(view, window, this->fold_.first(std::move(value)));
      return true;
    }
    if (window.start < last->key) [[unlikely]]
      last = merge_sessions(view, last, window);
    last->value.end = std::max(last->value.end, window.end);
    this->fold_.add(last->value.accumulator, std::move(value));
    return true;
  }

  static Entry* last_touching(View& view, const TimeWindow& window) {
    Entry* entry = view.before(window.end + Duration(1));
    return entry != nullptr && window.start <= entry->value.end ? entry : nullptr;
  }

  /// Makes one session of all that the window touches, which starts no later than it.
  [[gnu::noinline]] Entry* merge_sessions(View& view, Entry* last, TimeWindow window) {
    std::optional<Acc> merged;
    for (Entry* entry = last; entry != nullptr; entry = last_touching(view, window)) {
      window = window.cover(window_of(*entry));
      if (merged) this->fold_.merge(entry->value.accumulator, *merged);
      merged = std::move(entry->value.accumulator);
      view.erase(entry);
    }
    return insert(view, window, std::move(*merged));
  }

  Assigner assigner_;
  Windows windows_;
  /// That of the last record, which spares most records a division.
  Grid::Slice slice_{};
};

}  // namespace freshet::detail
