#pragma once

#include <cstdint>
#include <string>

#include "freshet/api/windows/window.hpp"

namespace freshet::detail {

/// Windows of one size, which start at `offset` and at each multiple of `slide` from there.
struct Grid {
  /// A stretch in which no window starts or ends, so that all its times have the same windows.
  struct Slice {
    Timestamp begin;
    Timestamp end;
    /// The starts of its first and last windows. The first is greater if it has none.
    Timestamp first_start;
    Timestamp last_start;

    [[nodiscard]] bool contains(Timestamp time) const { return begin <= time && time < end; }
  };

  /// These throw Error if the arguments make no such windows.
  static Grid tumbling(Duration size, Duration offset);
  static Grid sliding(Duration size, Duration slide, Duration offset);
  /// Over the positions of records, from 0. A window ends after every `slide` of them.
  static Grid counting(std::int64_t size, std::int64_t slide);

  [[nodiscard]] bool overlaps() const { return size > slide; }
  [[nodiscard]] TimeWindow window_from(Timestamp start) const { return {start, start + size}; }

  /// The last start that is not after `time`.
  [[nodiscard]] Timestamp last_start(Timestamp time) const {
    const Duration rest = (time.time_since_epoch() - offset) % slide;
    return time - (rest < Duration::zero() ? rest + slide : rest);
  }
  /// The start of the first window that ends after `time`.
  [[nodiscard]] Timestamp first_start(Timestamp time) const {
    return last_start(time - size) + slide;
  }
  [[nodiscard]] Slice slice_of(Timestamp time) const;

  [[nodiscard]] std::string describe() const;

  Duration size;
  Duration slide;
  Duration offset;
};

}  // namespace freshet::detail
