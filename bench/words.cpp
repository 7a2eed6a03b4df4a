// A running count of each word, over lines of ten words from a Zipf distribution.

#include <cstddef>
#include <cstdint>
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
      .flat_map([](std::string_view line, freshet::Collector<WordCount>& out) {
        for (std::size_t start = 0; start < line.size();) {
          const std::string_view word = line.substr(start, line.find(' ', start) - start);
          out.emplace(word);
          start += word.size() + 1;
        }
      })
      .key_by(&WordCount::word)
      .sum(&WordCount::count)
      .map([](const WordCount& total) { return word_digest(total.word, total.count); })
      .sink_to(ChecksumSink());
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return freshet::run(argc, argv, bench::build); }
