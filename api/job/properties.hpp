#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

// Java's .properties files, in UTF-8. Errors name the file and line, and never quote it.
namespace freshet::detail {

struct Property {
  std::string key;
  std::string value;
  std::size_t line = 0;
};

/// Throws Error if the file cannot be read or is over 1 MB.
std::string read_properties_file(const std::string& path);

/// `path` is for errors.
std::vector<Property> parse_properties(std::string_view text, std::string_view path);

}  // namespace freshet::detail
