#include "freshet/api/windows/limits.hpp"

#include <format>

#include "freshet/engine/base/error.hpp"

namespace freshet::detail {

void throw_bad_span(Duration span, const char* what) {
  throw Error(std::format("{} must be from 1 ms to 2^59 ms, but is {} ms", what, span.count()));
}

std::int64_t checked_count(std::int64_t count, const char* what) {
  if (count <= 0 || count > longest_span.count()) {
    throw Error(std::format("{} must be from 1 to 2^59, but is {}", what, count));
  }
  return count;
}

void throw_bad_timestamp(Timestamp time) {
  if (time == no_timestamp) {
    throw Error(
        "a record has no timestamp, which its window needs: give the source a WatermarkStrategy "
        "with a timestamp assigner, or call assign_timestamps_and_watermarks()");
  }
  throw Error(std::format(
      "the timestamp {} is too near the end of time for a window, which takes up to 2^62 ms "
      "either side of 1970{}",
      time.time_since_epoch().count(),
      time == end_of_time ? "; results of global and count windows need new timestamps" : ""));
}

}  // namespace freshet::detail
