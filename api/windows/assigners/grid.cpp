#include "freshet/api/windows/assigners/grid.hpp"

#include <algorithm>
#include <format>

#include "freshet/api/windows/limits.hpp"
#include "freshet/engine/base/error.hpp"

namespace freshet::detail {

Grid Grid::tumbling(Duration size, Duration offset) { return sliding(size, size, offset); }

Grid Grid::sliding(Duration size, Duration slide, Duration offset) {
  constexpr std::int64_t most_windows = 10'000'000;
  checked_span(size, "a window's size");
  checked_span(slide, "a window's slide");
  if (offset <= -slide || offset >= slide) {
    throw Error(std::format("windows start every {} ms, so their offset cannot be {} ms",
                            slide.count(), offset.count()));
  }
  if (size / slide > most_windows) {
    throw Error(std::format(
        "windows of {} ms every {} ms would put a record in more than the {} that are allowed",
        size.count(), slide.count(), most_windows));
  }
  return {size, slide, offset};
}

Grid Grid::counting(std::int64_t size, std::int64_t slide) {
  checked_count(size, "a count window's size");
  checked_count(slide, "a count window's slide");
  return {Duration(size), Duration(slide), Duration(-size % slide)};
}

Grid::Slice Grid::slice_of(Timestamp time) const {
  const Timestamp first = first_start(time);
  const Timestamp last = last_start(time);
  return {.begin = std::max(last, first + size - slide),
          .end = std::min(last + slide, first + size),
          .first_start = first,
          .last_start = last};
}

std::string Grid::describe() const {
  return std::format("size {}, slide {}, offset {}", size.count(), slide.count(), offset.count());
}

}  // namespace freshet::detail
