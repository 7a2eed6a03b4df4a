#include "freshet/engine/config/values.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <limits>
#include <optional>

#include "freshet/engine/config/config.hpp"

namespace freshet::engine {
namespace {

struct Unit {
  std::string_view name;
  std::int64_t factor;
};

constexpr std::int64_t second = 1000;
constexpr std::int64_t minute = 60 * second;
constexpr std::int64_t hour = 60 * minute;
constexpr auto time_units = std::to_array<Unit>({{"", 1},
                                                 {"ms", 1},
                                                 {"s", second},
                                                 {"sec", second},
                                                 {"second", second},
                                                 {"seconds", second},
                                                 {"m", minute},
                                                 {"min", minute},
                                                 {"minute", minute},
                                                 {"minutes", minute},
                                                 {"h", hour},
                                                 {"hour", hour},
                                                 {"hours", hour},
                                                 {"d", 24 * hour},
                                                 {"day", 24 * hour},
                                                 {"days", 24 * hour}});
constexpr auto size_units = std::to_array<Unit>({{"", 1},
                                                 {"b", 1},
                                                 {"k", 1L << 10},
                                                 {"kb", 1L << 10},
                                                 {"m", 1L << 20},
                                                 {"mb", 1L << 20},
                                                 {"g", 1L << 30},
                                                 {"gb", 1L << 30},
                                                 {"t", 1L << 40},
                                                 {"tb", 1L << 40}});

template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return value;
}

std::optional<std::int64_t> parse_quantity(std::string_view text, std::span<const Unit> units) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::size_t unit_start = std::min(text.find_first_not_of(' ', digits), text.size());
  const auto count = parse_number<std::int64_t>(text.substr(0, digits));
  const auto unit = std::ranges::find(units, lower_case(text.substr(unit_start)), &Unit::name);
  if (!count || unit == units.end()) return std::nullopt;
  if (*count > std::numeric_limits<std::int64_t>::max() / unit->factor) return std::nullopt;
  return *count * unit->factor;
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

template <class T>
Parsed<T> parse_value(std::string_view text) {
  if constexpr (std::is_same_v<T, std::string>) {
    return std::string(text);
  } else if constexpr (std::is_same_v<T, bool>) {
    const std::string word = lower_case(text);
    if (word == "true" || word == "false") return word == "true";
    return std::unexpected("true or false");
  } else if constexpr (std::is_same_v<T, Duration>) {
    if (const auto count = parse_quantity(text, time_units)) return Duration(*count);
    return std::unexpected("a duration such as 10s or 500ms");
  } else if constexpr (std::is_same_v<T, ByteSize>) {
    if (const auto bytes = parse_quantity(text, size_units)) {
      return ByteSize{static_cast<std::uint64_t>(*bytes)};
    }
    return std::unexpected("a size such as 512mb or 2gb");
  } else {
    if (const auto number = parse_number<T>(text)) return *number;
    return std::unexpected(std::is_integral_v<T> ? "a whole number" : "a number");
  }
}

template Parsed<bool> parse_value(std::string_view);
template Parsed<std::int64_t> parse_value(std::string_view);
template Parsed<double> parse_value(std::string_view);
template Parsed<std::string> parse_value(std::string_view);
template Parsed<Duration> parse_value(std::string_view);
template Parsed<ByteSize> parse_value(std::string_view);

}  // namespace freshet::engine
