#pragma once

#include <cstdint>
#include <utility>

#include "freshet/api/windows/assigners/grid.hpp"
#include "freshet/api/windows/operators/window_operator.hpp"
#include "freshet/api/windows/state/slices.hpp"

namespace freshet::detail {

/// Count windows that tumble or, for a sliceable fold, overlap. They are windows of time, where a
/// record's time is its position among those of its key.
template <class T, class Fold, class Emitter>
class CountOperator final : public WindowOperator<T, Fold, Emitter> {
 public:
  CountOperator(const WindowSettings<T>& settings, Grid grid, Fold fold, Emitter emitter)
      : CountOperator::WindowOperator(settings, std::move(fold), std::move(emitter)), grid_(grid) {}

  void open() override {
    this->open_windows("counts of " + grid_.describe(), /*fires_once=*/true);
    slices_ = State(this->runtime_.backend(), "freshet.slices");
  }

  void process_batch(Records<T>& records) override {
    this->for_each(records,
                   [&](T& value) { slices_.modify([&](View& view) { add(view, value); }); });
  }

 private:
  using State = Slices<Fold>::State;
  using View = Slices<Fold>::View;

  void add(View& view, T& value) {
    const Timestamp position{Duration(static_cast<std::int64_t>(view.head().arrivals))};
    const Grid::Slice slice = grid_.slice_of(position);
    Slices<Fold>::add(view, this->fold_, slice.begin, value);

    const TimeWindow window = grid_.window_from(slice.first_start);
    if (position != window.max_timestamp()) return;
    if (!grid_.overlaps()) {
      this->fire(all_time, std::move(view.first()->value.own));
    } else if constexpr (Fold::sliceable) {
      this->fire(all_time, Slices<Fold>::total(view, this->fold_, window));
    }
    Slices<Fold>::drop_before(view, window.start + grid_.slide);
  }

  Grid grid_;
  State slices_;
};

}  // namespace freshet::detail
