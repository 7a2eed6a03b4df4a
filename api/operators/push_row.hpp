#pragma once

// Copying or moving a short std::string branches on its size, which among words, names and codes
// the processor cannot predict. Rows that hold strings are therefore filled in member by member.

#include <concepts>
#include <cstddef>
#include <cstring>
#include <string>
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

/// As `to = from`, for a `to` that has just been made.
template <class T, class From>
[[gnu::always_inline]] inline void fill(T& to, From&& from) {
  if constexpr (!shows_strings<T>()) {
    to = std::forward<From>(from);
  } else if constexpr (std::same_as<T, std::string>) {
    if (from.size() <= small_string) {
      copy_small(to, from);
    } else {
      to = std::forward<From>(from);
    }
  } else {
    const auto targets = tie_members(to);
    const auto sources = tie_members(from);
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      (fill(std::get<Index>(targets), std::forward_like<From>(std::get<Index>(sources))), ...);
    }(std::make_index_sequence<std::tuple_size_v<decltype(targets)>>());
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
