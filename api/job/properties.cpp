#include "freshet/api/job/properties.hpp"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cstdint>
#include <format>
#include <fstream>
#include <iterator>
#include <system_error>

#include <boost/locale/utf.hpp>

#include "freshet/api/job/parameters.hpp"

namespace freshet::detail {
namespace {

constexpr std::string_view blanks = " \t\f";

void skip_blanks(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
}

/// Whether it ends in a backslash that no other escapes.
bool ends_in_escape(std::string_view text) {
  return (text.size() - (text.find_last_not_of('\\') + 1)) % 2 == 1;
}

class Parser {
 public:
  Parser(std::string_view text, std::string_view path) : rest_(text), path_(path) {}

  std::vector<Property> parse() {
    std::vector<Property> properties;
    while (!rest_.empty()) {
      std::string_view line = take_line();
      if (line.empty() || line.starts_with('#') || line.starts_with('!')) continue;
      first_line_ = line_;
      std::string joined;
      for (; ends_in_escape(line); line = take_line()) joined += line.substr(0, line.size() - 1);
      properties.push_back(split(joined += line));
    }
    return properties;
  }

 private:
  std::string_view take_line() {
    std::string_view line = rest_.substr(0, rest_.find_first_of("\r\n"));
    rest_.remove_prefix(line.size());
    if (!rest_.empty()) rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
    ++line_;
    skip_blanks(line);
    return line;
  }

  [[nodiscard]] Property split(std::string_view line) const {
    Property property{.key = unescape(line, "=: \t\f"), .line = first_line_};
    skip_blanks(line);
    if (line.starts_with('=') || line.starts_with(':')) line.remove_prefix(1);
    skip_blanks(line);
    // Blanks that nobody can see are no part of a value, unless they are escaped.
    const std::size_t visible = line.find_last_not_of(blanks) + 1;
    line = line.substr(0, visible + (ends_in_escape(line.substr(0, visible)) ? 1 : 0));
    property.value = unescape(line, "");
    return property;
  }

  /// Takes text up to the first of `stops` that is not escaped.
  std::string unescape(std::string_view& text, std::string_view stops) const {
    constexpr std::string_view letters = "tnrf";
    constexpr std::string_view controls = "\t\n\r\f";
    std::string plain;
    while (!text.empty() && !stops.contains(text.front())) {
      if (text.starts_with("\\u")) {
        boost::locale::utf::utf_traits<char>::encode(take_code_point(text),
                                                     std::back_inserter(plain));
        continue;
      }
      const bool escaped = text.front() == '\\';
      const char c = text[escaped ? 1 : 0];
      text.remove_prefix(escaped ? 2 : 1);
      if (!escaped || std::isalnum(static_cast<unsigned char>(c)) == 0) {
        plain += c;
      } else if (letters.contains(c)) {
        plain += controls[letters.find(c)];
      } else {
        fail(R"(a backslash begins no escape; write \\ for the character itself)");
      }
    }
    return plain;
  }

  char32_t take_code_point(std::string_view& text) const {
    using Utf16 = boost::locale::utf::utf_traits<char16_t>;
    std::u16string units(1, take_code_unit(text));
    if (Utf16::trail_length(units[0]) == 1) units += take_code_unit(text);
    auto next = units.cbegin();
    const char32_t point = Utf16::decode(next, units.cend());
    if (!boost::locale::utf::is_valid_codepoint(point)) fail(R"(a \u escape is no character)");
    return point;
  }

  char16_t take_code_unit(std::string_view& text) const {
    std::uint16_t unit = 0;
    if (text.size() < 6 || !text.starts_with("\\u") ||
        std::from_chars(text.data() + 2, text.data() + 6, unit, 16).ptr != text.data() + 6) {
      fail(R"(expected \u and four hexadecimal digits)");
    }
    text.remove_prefix(6);
    return unit;
  }

  [[noreturn]] void fail(std::string_view problem) const {
    throw ParameterError(std::format("{}:{}: {}", path_, first_line_, problem));
  }

  std::string_view rest_;
  std::string_view path_;
  std::size_t line_ = 0;
  std::size_t first_line_ = 0;
};

}  // namespace

std::string read_properties_file(const std::string& path) {
  constexpr std::streamsize max_bytes = 1 << 20;
  // A stream, so that a pipe will do and a secret need not touch a disk.
  std::ifstream file(path, std::ios::binary);
  std::string text(max_bytes + 1, '\0');
  if (file.read(text.data(), max_bytes + 1)) {
    throw ParameterError(std::format("the parameter file {} is over 1 MB", path));
  }
  if (!file.eof()) {
    throw ParameterError(std::format("cannot read the parameter file {}: {}", path,
                                     std::generic_category().message(errno)));
  }
  return text.substr(0, file.gcount());
}

std::vector<Property> parse_properties(std::string_view text, std::string_view path) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  for (const auto* next = text.begin(); next != text.end();) {
    const auto* const start = next;
    const char32_t point = boost::locale::utf::utf_traits<char>::decode(next, text.end());
    if (point == 0 || !boost::locale::utf::is_valid_codepoint(point)) {
      throw ParameterError(std::format("{}:{}: this is not UTF-8 text; save the file as UTF-8",
                                       path, std::count(text.begin(), start, '\n') + 1));
    }
  }
  return Parser(text, path).parse();
}

}  // namespace freshet::detail
