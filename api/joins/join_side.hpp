#pragma once

#include <optional>
#include <string>
#include <utility>

#include "freshet/api/joins/interval.hpp"
#include "freshet/api/joins/rows_by_time.hpp"

namespace freshet::detail {

/// What one input of an interval join holds for one key. A lone row lies here, and costs no
/// allocation. Several lie in a RowsByTime.
template <class T>
struct WaitingRows {
  /// Its time is no_timestamp if there is none.
  TimedRow<T> lone;
  bool several = false;
};

/// Keeps the rows of one input of an interval join while they wait for partners. Each call is
/// given the WaitingRows of the key in hand.
template <class T>
class JoinSide {
 public:
  JoinSide(engine::KeyedBackend& backend, std::string name, Interval partners)
      : backend_(backend), name_(std::move(name)), partners_(partners) {}

  [[nodiscard]] const Interval& partners() const { return partners_; }

  /// When to come back for a row of that time. It is an eighth later than it could be, so that
  /// rows which are close in time go at one firing.
  [[nodiscard]] Timestamp cleanup_time(Timestamp time) const {
    const Duration retention = partners_.retention();
    return later_by(later_by(time, retention), (retention / 8) + Duration(1));
  }

  void add(WaitingRows<T>& rows, Timestamp time, T&& row) {
    if (!rows.several && rows.lone.time == no_timestamp) [[likely]] {
      rows.lone.time = time;
      rows.lone.row = std::move(row);
      return;
    }
    if (!std::exchange(rows.several, true)) several().add(std::exchange(rows.lone, {}));
    several().add({time, std::move(row)});
  }

  /// Calls `visit(const TimedRow<T>&)` on the rows within `interval` of `time`, in order.
  template <class Visit>
  void for_each(const WaitingRows<T>& rows, const Interval& interval, Timestamp time, Visit visit) {
    const Timestamp first = interval.first_partner(time);
    const Timestamp last = interval.last_partner(time);
    if (rows.several) {
      several().for_each(first, last, visit);
    } else if (rows.lone.time != no_timestamp && first <= rows.lone.time &&
               rows.lone.time <= last) {
      visit(rows.lone);
    }
  }

  /// Removes the rows whose wait ended before `time`, or all at end_of_time. Returns the
  /// cleanup_time() of the first that is left.
  std::optional<Timestamp> expire(WaitingRows<T>& rows, Timestamp time) {
    const Timestamp keep_from = earlier_by(time, partners_.retention());
    std::optional<Timestamp> oldest;
    if (rows.several) {
      if (time == end_of_time) {
        several().clear();
      } else {
        oldest = several().remove_before(keep_from);
      }
      rows.several = oldest.has_value();
    } else if (rows.lone.time != no_timestamp) {
      if (time == end_of_time || rows.lone.time < keep_from) {
        std::exchange(rows.lone, {});  // Assigning could keep the row's memory.
      } else {
        oldest = rows.lone.time;
      }
    }
    return oldest.transform([&](Timestamp row_time) { return cleanup_time(row_time); });
  }

 private:
  /// Declared on first use, because every state takes room in every key.
  RowsByTime<T>& several() {
    if (!several_) several_.emplace(backend_, name_);
    return *several_;
  }

  engine::KeyedBackend& backend_;
  std::string name_;
  Interval partners_;
  std::optional<RowsByTime<T>> several_;
};

}  // namespace freshet::detail
