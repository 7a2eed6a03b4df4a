#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "freshet/api/windows/assigners/grid.hpp"
#include "freshet/api/windows/operators/window_operator.hpp"
#include "freshet/api/windows/state/slices.hpp"

namespace freshet::detail {

/// Sliding windows that overlap, at a cost for each record and each result that does not depend on
/// by how much. A window exists if one of its slices does.
template <class T, class Fold, class Emitter>
class SliceOperator final : public WindowOperator<T, Fold, Emitter> {
 public:
  SliceOperator(const WindowSettings<T>& settings, Grid grid, Fold fold, Emitter emitter)
      : SliceOperator::WindowOperator(settings, std::move(fold), std::move(emitter)), grid_(grid) {}

  void open() override {
    this->open_windows("slices of " + grid_.describe(), lateness() == Duration::zero());
    slices_ = State(this->runtime_.backend(), "freshet.slices");
  }

  void process_batch(Records<T>& records) override {
    this->add_each(records, [&](T& value, Timestamp time) {
      if (!slice_.contains(time)) slice_ = grid_.slice_of(time);
      slices_.modify([&](View& view) { add(view, value, time); });
      return true;
    });
  }

 private:
  using State = Slices<Fold>::State;
  using View = Slices<Fold>::View;

  [[nodiscard]] Duration lateness() const { return this->runtime_.lateness(); }
  [[nodiscard]] Timestamp due(Timestamp start) const { return start + grid_.size - Duration(1); }

  void add(View& view, T& value, Timestamp time) {
    Timestamp passed = this->runtime_.passed();
    // After a change of parallelism, a key may be further on than its new subtask.
    if (this->runtime_.domain() == TimeDomain::event_time) {
      passed = std::max(passed, view.head().reached);
    }
    if (due(slice_.last_start) + lateness() <= passed) [[unlikely]] {
      this->report_late(value, time);
      return;
    }
    Slices<Fold>::add(view, this->fold_, slice_.begin, value);
    if (due(slice_.first_start) > passed) {
      this->runtime_.ring_by(view.head().alarm, due(slice_.first_start));
    } else {
      fire_late(view, passed);
    }
  }

  /// Fires the windows of the record in hand that are due, and not yet removed.
  [[gnu::noinline]] void fire_late(View& view, Timestamp passed) {
    std::vector<std::pair<TimeWindow, typename Fold::Acc>> totals;
    const Timestamp first_kept = grid_.first_start(passed - lateness() + Duration(1));
    for (Timestamp start = std::max(slice_.first_start, first_kept);
         start <= slice_.last_start && due(start) <= passed; start += grid_.slide) {
      const TimeWindow window = grid_.window_from(start);
      totals.emplace_back(window, Slices<Fold>::total(view, this->fold_, window));
    }
    // Totals are cheap to take forwards, and Flink fires the latest window first.
    for (; !totals.empty(); totals.pop_back()) {
      this->fire(totals.back().first, std::move(totals.back().second));
    }
    set_alarm(view, passed);
  }

  void on_alarm(Timestamp time, TimeDomain /*domain*/) override {
    slices_.modify([&](View& view) {
      view.head().alarm = {};
      view.head().reached = time;
      const Timestamp start = time + Duration(1) - grid_.size;
      const bool is_late_allowed = lateness() > Duration::zero();
      if (!is_late_allowed || exists(view, start)) {
        const TimeWindow window = grid_.window_from(start);
        this->fire(window, Slices<Fold>::total(view, this->fold_, window));
      }
      if (const Timestamp expired = start - lateness(); !is_late_allowed || exists(view, expired)) {
        this->retire(grid_.window_from(expired));
        Slices<Fold>::drop_before(view, expired + grid_.slide);
      }
      set_alarm(view, time);
    });
  }

  bool exists(View& view, Timestamp start) {
    return next_due(view, due(start) - Duration(1)) == due(start);
  }

  /// When the first window that exists is due after `time`, or end_of_time.
  Timestamp next_due(View& view, Timestamp time) {
    const Timestamp start = grid_.first_start(time + Duration(1));
    const auto* slice = view.from(start);
    if (slice == nullptr) return end_of_time;
    return due(slice->key < start + grid_.size ? start : grid_.first_start(slice->key));
  }

  /// For the next window to fire or to be removed.
  void set_alarm(View& view, Timestamp passed) {
    Timestamp next = next_due(view, passed);
    if (lateness() > Duration::zero()) {
      next = std::min(next, later_by(next_due(view, passed - lateness()), lateness()));
    }
    if (next != end_of_time) this->runtime_.ring_by(view.head().alarm, next);
  }

  Grid grid_;
  State slices_;
  /// That of the last record, which spares most records a division.
  Grid::Slice slice_{};
};

}  // namespace freshet::detail
