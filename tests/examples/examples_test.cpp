#include <algorithm>
#include <filesystem>
#include <fstream>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "tests/support/child.hpp"
#include "tests/support/flights.hpp"

namespace freshet::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::Equals;

std::string output_of(const std::string& program, const Words& arguments = {}) {
  const TempHome home;
  const Outcome result = run_program(program, arguments);
  INFO(result.err);
  REQUIRE(result.ok());
  return result.out;
}

std::string error_of(const std::string& program, const Words& arguments, int code = 1) {
  const TempHome home;
  const Outcome result = run_program(program, arguments);
  REQUIRE(result.code == code);
  return result.err;
}

Words sorted_lines(std::string_view text) {
  auto lines = std::views::split(text, '\n') | std::ranges::to<Words>();
  std::erase(lines, "");
  std::ranges::sort(lines);
  return lines;
}

std::string read_table(const std::string& path) {
  return output_of("freshet", {"table", "read", path, "--format", "csv"});
}

TEST_CASE("union_connect prints every element of both types") {
  CHECK(sorted_lines(output_of("union_connect")) ==
        Words{"Int: 1", "Int: 2", "Int: 3", "Int: 4", "Long: 1", "Long: 2", "Long: 3"});
}

TEST_CASE("top_pages prints the leaders of each sliding window, in order") {
  const std::string parallelism = GENERATE("1", "3");
  CHECK(output_of("top_pages", {"-p", parallelism}) ==
        "09:05  / 120  /search 90  /cart 60\n"
        "09:10  / 240  /search 180  /cart 120\n"
        "09:15  / 360  /search 270  /cart 180\n"
        "09:20  / 300  /search 210  /cart 150\n"
        "09:25  /sale 300  / 240  /search 150\n"
        "09:30  /sale 450  / 180  /cart 90\n"
        "09:35  /sale 300  / 120  /cart 60\n"
        "09:40  /sale 150  / 60  /cart 30\n");
}

TEST_CASE("word_count prints running counts") {
  const std::string parallelism = GENERATE("1", "3");
  CHECK(sorted_lines(output_of("word_count", {"-p", parallelism})) ==
        Words{R"({word: "be", count: 1})", R"({word: "be", count: 2})", R"({word: "is", count: 1})",
              R"({word: "not", count: 1})", R"({word: "or", count: 1})",
              R"({word: "question", count: 1})", R"({word: "that", count: 1})",
              R"({word: "the", count: 1})", R"({word: "to", count: 1})",
              R"({word: "to", count: 2})"});
}

TEST_CASE("fraud_rules tests each transaction against the rules of its time") {
  const std::string parallelism = GENERATE("1", "3");
  CHECK(sorted_lines(output_of("fraud_rules", {"-p", parallelism})) ==
        Words{R"({rule: "burst", account: "A-1", spent_cents: 60000})",
              R"({rule: "burst", account: "B-2", spent_cents: 120000})",
              R"({rule: "burst", account: "B-2", spent_cents: 45000})",
              R"({rule: "daily", account: "B-2", spent_cents: 210000})"});
}

TEST_CASE("flights leaves the right answer in its table") {
  const std::string parallelism = GENERATE("1", "2", "4");
  CAPTURE(parallelism);
  const TempDir folder;
  output_of("flights", {"--input", flights_week(), "--table", folder / "board", "-p", parallelism});
  const std::string table = read_table(folder / "board");
  CHECK_THAT(board_difference(table), Equals(""));

  std::vector<BoardRow> wrong = expected_week();
  REQUIRE(wrong.size() == 6099);
  wrong.back().temp = -1;
  CHECK_THAT(board_difference(table, wrong), ContainsSubstring("temp: -1"));
}

TEST_CASE("flights gives the same answer when throttled over many commits") {
  const TempDir folder;
  output_of("flights", {"--input", flights_week(), "--table", folder / "board", "--rate", "4000",
                        "--table-option", "compaction.delta_commits=2", "-p", "2", "-D",
                        "execution.checkpointing.interval=100ms"});
  CHECK_THAT(board_difference(read_table(folder / "board")), Equals(""));
}

TEST_CASE("flights fails on a record that is out of order") {
  const TempDir folder;
  std::filesystem::copy(flights_week(), folder / "in");
  // Throttled, so that event time has passed this flight long before it is read.
  std::ofstream(folder / "in/EWR.csv", std::ios::app)
      << "2013,1,1,1,1,0,1,1,1,UA,9999,N1,EWR,IAH,1,1,5,15,2013-01-01T10:00:00Z\n";
  CHECK_THAT(error_of("flights",
                      {"--input", folder / "in", "--table", folder / "board", "--rate", "9000"}),
             ContainsSubstring("came late") && ContainsSubstring("UA9999"));
}

TEST_CASE("flights explains bad input") {
  const TempDir folder;
  const Words arguments{"--input", folder / "in", "--table", folder / "board"};
  CHECK_THAT(error_of("flights", {"--table", folder / "board"}, 2),
             ContainsSubstring("--input is required"));
  CHECK_THAT(output_of("flights", {"--help"}), ContainsSubstring("--table-option"));
  CHECK_THAT(error_of("flights", {"--input", flights_week(), "--table", folder / "board",
                                  "--table-option", "write.task=2"}),
             ContainsSubstring("did you mean 'write.tasks'"));
  CHECK_THAT(error_of("flights", arguments), ContainsSubstring(".csv does not exist"));

  std::filesystem::copy(flights_week(), folder / "in");
  std::ofstream(folder / "in/JFK.csv", std::ios::app)
      << "2013,1,8,1,1,soon,1,1,1,UA,1,N1,JFK,IAH,1,1,5,15,2013-01-08T10:00:00Z\n";
  CHECK_THAT(error_of("flights", arguments),
             ContainsSubstring("JFK.csv, line 2172, column 6 (dep_delay)"));
}

}  // namespace
}  // namespace freshet::test
