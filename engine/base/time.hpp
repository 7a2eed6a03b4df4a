#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace freshet {

/// A span of event time or processing time.
using Duration = std::chrono::milliseconds;

/// A point in event time or processing time: milliseconds since 1970 in UTC.
using Timestamp = std::chrono::sys_time<Duration>;

/// The timestamp of a record that has none, and the watermark before the first.
inline constexpr Timestamp no_timestamp = Timestamp::min();

/// The watermark of a stream that has ended.
inline constexpr Timestamp end_of_time = Timestamp::max();

/// Subtracts a duration that is not negative, stopping at no_timestamp.
constexpr Timestamp earlier_by(Timestamp time, Duration duration) {
  return time < no_timestamp + duration ? no_timestamp : time - duration;
}

/// Adds a duration that is not negative, stopping at end_of_time.
constexpr Timestamp later_by(Timestamp time, Duration duration) {
  return time > end_of_time - duration ? end_of_time : time + duration;
}

/// For messages: the date and time in UTC, or milliseconds where no calendar reaches.
std::string describe_time(Timestamp time);

enum class TimeDomain : std::uint8_t { event_time, processing_time };

/// A reading of the clock that never goes back. Only a Platform reads that clock.
using SteadyTime = std::chrono::steady_clock::time_point;

}  // namespace freshet
