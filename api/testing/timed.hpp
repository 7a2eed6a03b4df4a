#pragma once

#include <cstdint>
#include <iosfwd>

#include "freshet/api/types/text.hpp"
#include "freshet/engine/base/time.hpp"

namespace freshet::testing {

/// The time that many milliseconds after the start of 1970.
constexpr Timestamp at(std::int64_t milliseconds) { return Timestamp(Duration(milliseconds)); }

/// A record with its timestamp.
template <class T>
struct Timed {
  T value;
  Timestamp timestamp = no_timestamp;

  friend auto operator<=>(const Timed&, const Timed&) = default;
};

/// Writes "value @ milliseconds", so that test frameworks can show it.
template <class T, class Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                             const Timed<T>& timed) {
  std::string text;
  append_text(text, timed.value);
  out << text;
  if (timed.timestamp != no_timestamp) out << " @ " << timed.timestamp.time_since_epoch().count();
  return out;
}

}  // namespace freshet::testing
