#include <cctype>
#include <filesystem>
#include <fstream>
#include <ranges>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include <catch2/catch_test_macros.hpp>

#include "tests/support/paths.hpp"

namespace freshet::test {
namespace {

using Names = std::set<std::string>;

void add_identifiers(std::string_view code, Names& names) {
  std::string name;
  for (const char c : std::string(code) + ' ') {
    if (std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_') {
      name += c;
    } else if (!name.empty()) {
      names.insert(std::exchange(name, {}));
    }
  }
}

Names names_in_headers() {
  Names names;
  for (const char* folder : {"api", "connectors/file", "engine/base", "engine/metrics"}) {
    for (const auto& file : std::filesystem::recursive_directory_iterator(source_dir() / folder)) {
      if (file.path().extension() != ".hpp") continue;
      std::ifstream in(file.path());
      for (std::string line; std::getline(in, line);) {
        add_identifiers(line.substr(0, line.find("//")), names);
      }
    }
  }
  return names;
}

/// The identifiers that are set as code in the last column of the page's tables.
Names names_in_tables() {
  Names names;
  std::ifstream in(source_dir() / "docs/flink.md");
  for (std::string line; std::getline(in, line);) {
    if (!line.starts_with("| ")) continue;
    bool is_code = false;
    for (const auto part :
         std::views::split(std::string_view(line).substr(line.rfind(" | ")), '`')) {
      if (is_code) add_identifiers(std::string_view(part), names);
      is_code = !is_code;
    }
  }
  return names;
}

TEST_CASE("every name that the page on Flink gives as ours is in a public header") {
  const Names declared = names_in_headers();
  const Names documented = names_in_tables();
  REQUIRE(documented.contains("union_with"));
  for (const std::string& name : documented) {
    CAPTURE(name);
    CHECK(declared.contains(name));
  }
}

}  // namespace
}  // namespace freshet::test
