#pragma once

#include <bit>
#include <cstdint>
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
      : backend_(backend),
        name_(std::move(name)),
        partners_(partners),
        rounding_(static_cast<Duration::rep>(
            std::bit_floor(static_cast<std::uint64_t>(partners.retention().count() / 16) | 1) -
            1)) {}

  [[nodiscard]] const Interval& partners() const { return partners_; }

  /// When to come back for a row of that time. It is up to an eighth later than it could be, and
  /// rounded, so that a key's close rows go at one firing and many keys share one time.
  [[nodiscard]] Timestamp cleanup_time(Timestamp time) const {
    const Duration retention = partners_.retention();
    const Duration due = later_by(later_by(time, retention), retention / 16).time_since_epoch();
    return later_by(Timestamp(Duration(due.count() | rounding_)), Duration(1));
  }

  void add(WaitingRows<T>& rows, Timestamp time, T&& row) {
    if (!rows.several && rows.lone.time == no_timestamp) {
      rows.lone.time = time;
      rows.lone.row = std::move(row);
    } else {
      add_to_several(rows, time, std::move(row));
    }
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

  /// Whether it has no row but perhaps a lone one whose wait ended before `time`.
  [[nodiscard]] bool is_spent(const WaitingRows<T>& rows, Timestamp time) const {
    return !rows.several && (rows.lone.time < earlier_by(time, partners_.retention()) ||
                             rows.lone.time == no_timestamp || time == end_of_time);
  }

  /// Removes the rows whose wait ended before `time`, or all at end_of_time. Returns the
  /// cleanup_time() of the first that is left, or else end_of_time.
  Timestamp expire(WaitingRows<T>& rows, Timestamp time) {
    if (rows.several) return expire_several(rows, time);
    if (!is_spent(rows, time)) return cleanup_time(rows.lone.time);
    std::exchange(rows.lone, {});  // Assigning could keep the row's memory.
    return end_of_time;
  }

 private:
  [[gnu::noinline]] Timestamp expire_several(WaitingRows<T>& rows, Timestamp time) {
    if (time == end_of_time) {
      several().clear();
    } else if (const auto oldest =
                   several().remove_before(earlier_by(time, partners_.retention()))) {
      return cleanup_time(*oldest);
    }
    rows.several = false;
    return end_of_time;
  }

  [[gnu::noinline]] void add_to_several(WaitingRows<T>& rows, Timestamp time, T&& row) {
    if (!std::exchange(rows.several, true)) several().add(std::exchange(rows.lone, {}));
    several().add({time, std::move(row)});
  }

  /// Declared on first use, because every state takes room in every key.
  RowsByTime<T>& several() {
    if (!several_) several_.emplace(backend_, name_);
    return *several_;
  }

  engine::KeyedBackend& backend_;
  std::string name_;
  Interval partners_;
  /// The low bits that a time is rounded up over.
  Duration::rep rounding_;
  std::optional<RowsByTime<T>> several_;
};

}  // namespace freshet::detail
