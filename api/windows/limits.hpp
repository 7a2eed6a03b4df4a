#pragma once

#include <cstdint>

#include "freshet/engine/base/time.hpp"

// The bounds within which no arithmetic on windows overflows, and the checks of arguments.
namespace freshet::detail {

/// Some 18 million years. A longer allowed lateness means the same: for ever.
inline constexpr Duration longest_span{std::int64_t{1} << 59};
/// How far from 1970 a record's timestamp may be.
inline constexpr Duration farthest_time{std::int64_t{1} << 62};

[[noreturn]] void throw_bad_span(Duration span, const char* what);
[[noreturn]] void throw_bad_timestamp(Timestamp time);

/// These return their argument, or throw an Error that calls it `what`.
inline Duration checked_span(Duration span, const char* what) {
  if (span <= Duration::zero() || span > longest_span) [[unlikely]]
    throw_bad_span(span, what);
  return span;
}
std::int64_t checked_count(std::int64_t count, const char* what);

inline Timestamp checked_timestamp(Timestamp time) {
  if (time < Timestamp(-farthest_time) || time > Timestamp(farthest_time)) [[unlikely]]
    throw_bad_timestamp(time);
  return time;
}

}  // namespace freshet::detail
