#pragma once

#include <algorithm>
#include <compare>
#include <concepts>

#include "freshet/engine/base/time.hpp"

namespace freshet {

/// The times from `start` up to, but without, `end`.
struct TimeWindow {
  Timestamp start;
  Timestamp end;

  /// Its last millisecond, which is the timestamp of its results.
  [[nodiscard]] constexpr Timestamp max_timestamp() const {
    return end == end_of_time ? end : end - Duration(1);
  }
  /// Whether the two overlap or touch.
  [[nodiscard]] constexpr bool intersects(const TimeWindow& other) const {
    return start <= other.end && other.start <= end;
  }
  /// The least window that holds both.
  [[nodiscard]] constexpr TimeWindow cover(const TimeWindow& other) const {
    return {std::min(start, other.start), std::max(end, other.end)};
  }

  auto operator<=>(const TimeWindow&) const = default;
};

/// The one window of GlobalWindows and of count windows.
struct GlobalWindow {
  [[nodiscard]] constexpr Timestamp max_timestamp() const { return end_of_time; }
};

namespace detail {

/// What stands for the global window inside operators, which know only TimeWindow.
inline constexpr TimeWindow all_time{no_timestamp, end_of_time};

template <class Window>
constexpr Window window_as(const TimeWindow& window) {
  if constexpr (std::same_as<Window, GlobalWindow>) {
    return {};
  } else {
    return window;
  }
}

/// Whether a trigger or evictor that was written for one kind of window can serve another.
template <class WrittenFor, class Window>
concept Serves = std::same_as<WrittenFor, Window> || std::same_as<WrittenFor, TimeWindow>;

}  // namespace detail
}  // namespace freshet
