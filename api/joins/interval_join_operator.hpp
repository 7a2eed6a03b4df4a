#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>

#include "freshet/api/joins/join_functions.hpp"
#include "freshet/api/joins/join_side.hpp"
#include "freshet/api/operators/function_host.hpp"
#include "freshet/engine/metrics/late_records.hpp"

namespace freshet::detail {

template <class Left, class Right>
struct IntervalJoinSettings {
  /// Where a left record's partners lie.
  Interval interval;
  std::optional<OutputTag<Left>> left_late;
  std::optional<OutputTag<Right>> right_late;
};

/// All that an interval join holds for a key, as long as each input has at most one row.
template <class Left, class Right>
struct JoinedKey {
  /// The key's one timer, or no_timestamp.
  Timestamp timer = no_timestamp;
  /// The last watermark at which its rows were expired exactly.
  Timestamp swept = no_timestamp;
  WaitingRows<Left> left;
  WaitingRows<Right> right;
};

[[noreturn]] void throw_join_needs_timestamps(std::size_t input);

/// Joins each record, as it arrives, with the waiting rows of the other input.
///
/// Flink sets a timer for each timestamp, and removes a row as soon as the watermark reaches the
/// end of its wait. Here a key has one timer, and rows may stay longer. Only a record exactly at
/// the watermark could match such a row, so the rows are swept before one of those is joined.
template <class Left, class Right, class Out, class Function>
class IntervalJoinOperator final : public FunctionHost<Out, Function> {
 public:
  IntervalJoinOperator(Function function, IntervalJoinSettings<Left, Right> settings)
      : FunctionHost<Out, Function>(std::move(function)), settings_(std::move(settings)) {}

  void open() override {
    backend_ = this->task().keyed_state();
    keys_ = ValueState<Key>(*backend_, "freshet.join");
    left_.emplace(*backend_, "freshet.join-left", settings_.interval);
    right_.emplace(*backend_, "freshet.join-right", settings_.interval.mirrored());
    late_ = engine::LateRecords(this->task());
    this->open_function(this->context());
  }

  void process(std::size_t input, engine::Batch& batch) override {
    if (input == 0) {
      process_input<0>(static_cast<Records<Left>&>(batch), settings_.left_late);
    } else {
      process_input<1>(static_cast<Records<Right>&>(batch), settings_.right_late);
    }
  }

  void on_timer(Timestamp time, TimeDomain /*domain*/) override {
    const bool spent = keys_.modify([&](Key& key) {
      if (is_spent(key, time)) return true;
      key.timer = expire(key, time);
      if (is_spent(key, time)) return true;
      backend_->register_timer(TimeDomain::event_time, key.timer);
      return false;
    });
    if (spent) keys_.clear();
  }

 private:
  using Key = JoinedKey<Left, Right>;

  template <std::size_t Input, class T>
  void process_input(Records<T>& records, const std::optional<OutputTag<T>>& late_output) {
    const Timestamp watermark = this->task().watermark();
    const auto visit = [&](T& row) {
      const Timestamp time = this->out().timestamp();
      if (time == no_timestamp) [[unlikely]]
        throw_join_needs_timestamps(Input);
      if (time < watermark) [[unlikely]] {
        set_aside(std::move(row), time, late_output);
        return;
      }
      keys_.modify([&](Key& key) {
        if (time == watermark) [[unlikely]]
          sweep(key, watermark);
        join<Input>(key, time, row);
      });
    };
    this->for_each(records, visit, Input);
  }

  template <std::size_t Input, class T>
  void join(Key& key, Timestamp time, T& row) {
    if constexpr (Input == 0) {
      right_->for_each(key.right, left_->partners(), time,
                       [&](const auto& right) { emit(row, time, right.row, right.time); });
      keep(*left_, key.left, key.timer, time, std::move(row));
    } else {
      left_->for_each(key.left, right_->partners(), time,
                      [&](const auto& left) { emit(left.row, left.time, row, time); });
      keep(*right_, key.right, key.timer, time, std::move(row));
    }
  }

  void emit(const Left& left, Timestamp left_time, const Right& right, Timestamp right_time) {
    this->out().set_timestamp(std::max(left_time, right_time));
    JoinContext context(this->context(), left_time, right_time);
    if constexpr (Rich<Function>) {
      this->function().process_element(left, right, context, this->out());
    } else {
      this->function()(left, right, context, this->out());
    }
  }

  /// A lone row takes no room of its own, so it does not bring the timer forward.
  template <class T>
  void keep(JoinSide<T>& side, WaitingRows<T>& rows, Timestamp& timer, Timestamp time, T&& row) {
    side.add(rows, time, std::forward<T>(row));
    if (timer != no_timestamp) {
      if (!rows.several || side.cleanup_time(time) >= timer) return;
      backend_->delete_timer(TimeDomain::event_time, timer);
    }
    timer = side.cleanup_time(time);
    backend_->register_timer(TimeDomain::event_time, timer);
  }

  /// Once a watermark, because rows that come at the watermark wait until it next moves.
  void sweep(Key& key, Timestamp watermark) {
    if (std::exchange(key.swept, watermark) != watermark) {
      expire(key, later_by(watermark, Duration(1)));
    }
  }

  // As JoinSide's, for both sides.
  [[nodiscard]] bool is_spent(const Key& key, Timestamp time) const {
    return left_->is_spent(key.left, time) && right_->is_spent(key.right, time);
  }
  Timestamp expire(Key& key, Timestamp time) {
    return std::min(left_->expire(key.left, time), right_->expire(key.right, time));
  }

  template <class T>
  void set_aside(T&& row, Timestamp time, const std::optional<OutputTag<T>>& late_output) {
    if (late_output) {
      late_.diverted(time);
      this->context().output(*late_output, std::forward<T>(row));
    } else {
      late_.dropped(time);
    }
  }

  IntervalJoinSettings<Left, Right> settings_;
  engine::KeyedBackend* backend_ = nullptr;
  ValueState<Key> keys_;
  std::optional<JoinSide<Left>> left_;
  std::optional<JoinSide<Right>> right_;
  engine::LateRecords late_;
};

}  // namespace freshet::detail
