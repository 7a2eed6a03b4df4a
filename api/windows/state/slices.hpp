#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "freshet/api/windows/operators/window_runtime.hpp"
#include "freshet/api/windows/state/sorted_state.hpp"

namespace freshet::detail {

template <class Acc>
struct SliceTotals {
  Acc own;
  /// Meaningful from SlicesHead::base up to the pivot.
  std::optional<Acc> to_pivot;
};

template <class Acc>
struct SlicesHead {
  Alarm alarm;
  /// When the alarm last rang.
  Timestamp reached = no_timestamp;
  std::uint64_t arrivals = 0;
  Timestamp base = no_timestamp;
  /// Or no_timestamp, if there are no totals.
  Timestamp pivot = no_timestamp;
  Timestamp through = no_timestamp;
  /// Of the slices from the pivot up to `through`.
  std::optional<Acc> from_pivot;
};

/// One key's partial results for overlapping windows: a record is added to its slice alone.
///
/// Totals come from a pivot inside the window. Each slice before it holds the total from itself up
/// to the pivot, and one accumulator holds the total from the pivot on, so a window is one merge of
/// two values. When the windows move past the pivot, a new one is laid in the middle of the window.
/// That takes a merge for each slice, once in half a window. The middle leaves room for records
/// out of order: only one that lands before the pivot spoils the totals.
template <class Fold>
struct Slices {
  using Acc = Fold::Acc;
  using Head = SlicesHead<Acc>;
  /// By the beginning of each slice that has records.
  using State = SortedState<Timestamp, SliceTotals<Acc>, Head>;
  using View = State::View;
  using Entry = State::Entry;

  template <class T>
  static void add(View& view, Fold& fold, Timestamp slice, T& value) {
    Head& head = view.head();
    if constexpr (requires { fold.set_arrival(0); }) fold.set_arrival(head.arrivals);
    ++head.arrivals;
    if (slice < head.through) [[unlikely]]
      add_to_totals(head, fold, slice, std::as_const(value));
    if (Entry* entry = view.find(slice)) {
      fold.add(entry->value.own, std::move(value));
    } else {
      view.insert(slice, {fold.first(std::move(value)), std::nullopt});
    }
  }

  /// The window has records. It is quick if the last call was for a window a little earlier.
  static Acc total(View& view, Fold& fold, const TimeWindow& window) {
    Head& head = view.head();
    if (window.start < head.base || window.start > head.pivot || window.end < head.through) {
      lay_pivot(view, fold, window);
    }
    for (Entry* entry = view.from(head.through); entry != nullptr && entry->key < window.end;
         entry = view.next(entry)) {
      if (head.from_pivot) {
        fold.merge(*head.from_pivot, entry->value.own);
      } else {
        head.from_pivot.emplace(entry->value.own);
      }
    }
    head.through = window.end;

    const Entry* first = view.from(window.start);
    if (first->key >= head.pivot) return *head.from_pivot;
    Acc total = *first->value.to_pivot;
    if (head.from_pivot) fold.merge(total, *head.from_pivot);
    return total;
  }

  static void drop_before(View& view, Timestamp time) {
    for (Entry* first = view.first(); first != nullptr && first->key < time; first = view.first()) {
      view.erase(first);
    }
  }

 private:
  template <class T>
  static void add_to_totals(Head& head, Fold& fold, Timestamp slice, const T& value) {
    if (slice < head.pivot) {
      head.pivot = head.through = no_timestamp;
    } else if (head.from_pivot) {
      fold.add(*head.from_pivot, value);
    } else {
      head.from_pivot.emplace(fold.first(value));
    }
  }

  static void lay_pivot(View& view, Fold& fold, const TimeWindow& window) {
    Head& head = view.head();
    head.base = window.start;
    head.pivot = head.through = window.start + ((window.end - window.start) / 2);
    head.from_pivot.reset();
    std::optional<Acc> later;
    for (Entry* entry = view.before(head.pivot); entry != nullptr && entry->key >= window.start;
         entry = view.previous(entry)) {
      Acc& total = entry->value.to_pivot.emplace(entry->value.own);
      if (later) fold.merge(total, *later);
      later.emplace(total);
    }
  }
};

}  // namespace freshet::detail
