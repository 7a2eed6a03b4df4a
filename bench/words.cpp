// A running count of each word, over lines of ten words from a Zipf distribution.

#include <cstdint>
#include <ranges>
#include <string>
#include <string_view>

#include <freshet/freshet.hpp>

#include "checksum_sink.hpp"
#include "input.hpp"

namespace bench {
namespace {

struct WordCount {
  std::string word;
  std::int64_t count = 1;
};

void build(freshet::Environment& env) {
  env.from_sequence(0, (event_count(env) / words_per_line) - 1)
      .map([](std::int64_t index) { return make_line(index); })
      .flat_map([](const std::string& line, freshet::Collector<WordCount>& out) {
        for (const auto word : line | std::views::split(' ')) {
          out.collect({.word = std::string(std::string_view(word))});
        }
      })
      .key_by(&WordCount::word)
      .reduce([](WordCount total, const WordCount& next) {
        total.count += next.count;
        return total;
      })
      .map([](const WordCount& total) { return word_digest(total.word, total.count); })
      .sink_to(ChecksumSink());
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return freshet::run(argc, argv, bench::build); }
