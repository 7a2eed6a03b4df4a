#pragma once

#include <expected>
#include <string>
#include <string_view>

// The spelling of values, which options and a job's parameters share.
namespace freshet::engine {

/// A value, or what the text should have been, such as "a whole number".
template <class T>
using Parsed = std::expected<T, const char*>;

/// T is one of the types of an Option.
template <class T>
Parsed<T> parse_value(std::string_view text);

std::string lower_case(std::string_view text);

}  // namespace freshet::engine
