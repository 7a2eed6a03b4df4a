#pragma once

// Copying or moving a short std::string branches on its size, which among words, names and codes
// the processor cannot predict. Rows that hold strings are therefore filled in member by member.

#include <array>
#include <concepts>
#include <cstddef>
#include <cstring>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "freshet/api/types/parts.hpp"

namespace freshet::detail {

/// Whether T is a string, or has one as a member, at any depth of structs and tuples.
template <class T>
consteval bool shows_strings() {
  if constexpr (Represented<T> || !std::semiregular<T>) {
    return false;
  } else if constexpr (OfKind<T, Kind::structure, Kind::tuple>) {
    return []<class... Parts>(TypeList<Parts...>) {
      return (std::semiregular<Parts> && ...) && (shows_strings<Parts>() || ...);
    }(parts_of<T>());
  } else {
    return std::same_as<T, std::string>;
  }
}

/// Every string's buffer holds at least this many characters, and a terminator.
inline constexpr std::size_t small_string = std::string().capacity();

[[gnu::flatten]] inline void copy_small(std::string& to, const std::string& from) {
  to.resize_and_overwrite(small_string, [&](char* buffer, std::size_t /*room*/) {
    std::memcpy(buffer, from.data(), small_string + 1);
    return from.size();
  });
}

/// For text that is not empty, past whose end nothing may be read. Pieces of four bytes and of one
/// overlap as its size requires. Text that is too short for the former takes them from a stand-in.
[[gnu::flatten]] inline void copy_small(std::string& to, std::string_view from) {
  constexpr std::size_t piece = 4;
  const std::size_t size = from.size();
  const std::array<const char*, 2> sources{"....", from.data()};
  const char* const source = sources[static_cast<std::size_t>(size >= piece)];
  const std::size_t last = (size - piece) * static_cast<std::size_t>(size >= piece);
  to.resize_and_overwrite(small_string, [&](char* buffer, std::size_t /*room*/) {
    const std::size_t inner = (size / (2 * piece)) * piece;
    for (const std::size_t at : {std::size_t{0}, inner, last - inner, last}) {
      std::memcpy(buffer + at, source + at, piece);
    }
    buffer[0] = from[0];
    buffer[size / 2] = from[size / 2];
    buffer[size - 1] = from[size - 1];
    return size;
  });
}

/// As `to = from`, for a `to` that has just been made.
template <class T, class From>
[[gnu::always_inline]] inline void fill(T& to, From&& from) {
  if constexpr (!shows_strings<T>() ||
                !(std::same_as<T, std::string> || std::same_as<std::remove_cvref_t<From>, T>)) {
    to = std::forward<From>(from);
  } else if constexpr (std::same_as<T, std::string>) {
    if constexpr (std::same_as<std::remove_cvref_t<From>, std::string> ||
                  std::same_as<std::remove_cvref_t<From>, std::string_view>) {
      if (from.size() - 1 < small_string) return copy_small(to, from);
    }
    to = std::forward<From>(from);
  } else {
    const auto targets = tie_members(to);
    const auto sources = tie_members(from);
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      (fill(std::get<Index>(targets), std::forward_like<From>(std::get<Index>(sources))), ...);
    }(std::make_index_sequence<std::tuple_size_v<decltype(targets)>>());
  }
}

/// Sets a string that has just been made, or the first members of a struct or tuple.
template <class T, class... Members>
[[gnu::always_inline]] inline void fill_members(T& to, Members&&... members) {
  if constexpr (!Represented<T> && OfKind<T, Kind::structure, Kind::tuple>) {
    const auto targets = tie_members(to);
    static_assert(sizeof...(Members) <= std::tuple_size_v<decltype(targets)>,
                  "emplace() takes at most one value for each member of the record.");
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      (fill(std::get<Index>(targets), std::forward<Members>(members)), ...);
    }(std::index_sequence_for<Members...>());
  } else {
    static_assert(sizeof...(Members) == 1,
                  "emplace() takes one value, unless records have members.");
    fill(to, std::forward<Members>(members)...);
  }
}

/// As `rows.push_back(row)`, for a row that is not in `rows`.
template <class Rows, class Row>
[[gnu::always_inline]] inline void push_row(Rows& rows, Row&& row) {
  if constexpr (shows_strings<typename Rows::value_type>()) {
    fill(rows.emplace_back(), std::forward<Row>(row));
  } else {
    rows.push_back(std::forward<Row>(row));
  }
}

}  // namespace freshet::detail
