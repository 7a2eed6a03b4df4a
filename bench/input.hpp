#pragma once

#include <array>
#include <bit>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <freshet/freshet.hpp>

// The workloads' input, as a function of each event's index. Its twin is peers/Input.java.
namespace bench {

inline constexpr std::uint64_t seed = 2013;
inline constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
inline constexpr std::int64_t users = 1'000'000;
inline constexpr std::int64_t events_per_millisecond = 100;
inline constexpr std::int64_t payment_delay_milliseconds = 50;
inline constexpr std::int64_t changes_per_key = 5;
inline constexpr std::int64_t sliding_keys = 10'000;
inline constexpr std::int64_t vocabulary_size = 100'000;
inline constexpr std::int64_t words_per_line = 10;
inline constexpr std::int64_t rule_count = 100;
inline constexpr std::int64_t orders_per_replacement = 1000 * events_per_millisecond;
inline constexpr std::array<std::string_view, 4> statuses{"created", "accepted", "packed",
                                                          "shipped"};
inline constexpr std::array<std::string_view, 8> regions{"r0", "r1", "r2", "r3",
                                                         "r4", "r5", "r6", "r7"};

/// A benchmark's one argument.
inline std::int64_t event_count(const freshet::Environment& env) {
  if (env.arguments().size() != 1) throw freshet::Error("give the number of events");
  return std::stoll(env.arguments().front());
}

/// SplitMix64's output for this position, without its sign bit.
constexpr std::int64_t mix(std::uint64_t value) {
  std::uint64_t x = (value + seed) * golden_ratio;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return static_cast<std::int64_t>((x ^ (x >> 31)) >> 1);
}

/// A permutation of [0, count): a bijection on the next power of two, repeated until in range.
constexpr std::int64_t shuffle(std::uint64_t index, std::uint64_t count) {
  const int bits = std::bit_width(count);
  do {
    for (int round = 0; round < 3; ++round) {
      index = ((index + seed) * golden_ratio) & ((std::uint64_t{1} << bits) - 1);
      index ^= index >> ((bits + 1) / 2);
    }
  } while (index >= count);
  return static_cast<std::int64_t>(index);
}

constexpr std::int64_t amount_of(std::int64_t id) { return 1 + (mix(id) >> 53); }

inline std::string status_of(std::int64_t id) {
  return std::string(statuses[(mix(id) >> 40) % statuses.size()]);
}

struct Order {
  std::int64_t id = 0;
  std::int64_t user = 0;
  std::int64_t amount = 0;
  std::int64_t time = 0;
  std::string status;
};

inline Order make_order(std::int64_t index) {
  return {.id = index,
          .user = mix(index) % users,
          .amount = amount_of(index),
          .time = index / events_per_millisecond,
          .status = status_of(index)};
}

struct Payment {
  std::int64_t order = 0;
  std::int64_t amount = 0;
  std::int64_t time = 0;
};

inline Payment make_payment(std::int64_t index) {
  return {.order = index,
          .amount = amount_of(index),
          .time = index / events_per_millisecond + payment_delay_milliseconds};
}

/// The stream of `make(0)` to `make(count - 1)`, in event time. Its watermark lags by 1 ms:
/// sessions that just touch are merged, so without the lag the result would depend on when
/// watermarks come.
template <auto make>
auto event_stream(freshet::Environment& env, std::int64_t count) {
  using Event = decltype(make(0));
  return env.from_source(
      freshet::GeneratorSource(count, [](std::uint64_t index) { return make(index); }),
      freshet::WatermarkStrategy<Event>::for_bounded_out_of_orderness(std::chrono::milliseconds(1))
          .with_timestamp_assigner(&Event::time));
}

inline std::int64_t pair_digest(const Order& order, const Payment& payment) {
  return mix(order.id * order.status.size() + order.user * payment.amount);
}

constexpr std::int64_t window_digest(std::int64_t key, std::int64_t start, std::int64_t end,
                                     std::int64_t value) {
  return mix(static_cast<std::uint64_t>(mix((start << 20) + key)) + (end << 24) + value);
}

/// The digest of one step of a running total. Steps depend on how the readers interleave. These
/// terms telescope, so their sum does not, yet it is off if any one step is.
constexpr std::int64_t step_digest(std::int64_t key, std::int64_t before, std::int64_t after) {
  return mix((key << 32) + after) - mix((key << 32) + before);
}

/// A line's ranks, from 1 to vocabulary_size with a probability in proportion to 1 / rank. A draw
/// is a power of two and a rank in its octave, which is kept with the probability power / rank.
/// Words are drawn again in rounds, because a branch on each draw would cost more than the draw.
inline std::array<std::int64_t, words_per_line> zipf_ranks(std::int64_t line) {
  constexpr std::int64_t octaves = std::bit_width(std::uint64_t{vocabulary_size});
  std::array<std::int64_t, words_per_line> ranks{};
  std::array<std::int64_t, words_per_line> randoms{};
  std::array<std::int64_t, words_per_line> open{};
  for (std::int64_t word = 0; word < words_per_line; ++word) {
    randoms[word] = line * words_per_line + word;
    open[word] = word;
  }
  for (std::int64_t count = words_per_line; count > 0;) {
    for (std::int64_t i = 0, drawn = std::exchange(count, 0); i < drawn; ++i) {
      const std::int64_t word = open[i];
      const std::int64_t random = randoms[word] = mix(randoms[word]);
      const std::int64_t power = std::int64_t{1} << (((random >> 40) * octaves) >> 23);
      const std::int64_t rank = ranks[word] = power + (random & (power - 1));
      const std::int64_t margin = (power << 24) - 1 - ((random >> 16) & 0xffffff) * rank;
      open[count] = word;
      count -= ((vocabulary_size - rank) | margin) >> 63;
    }
  }
  return ranks;
}

/// A word and a space after it.
struct Spelling {
  std::array<char, 15> letters{};
  std::uint8_t size = 0;
};

/// The words by rank, with a syllable for each decimal digit, so that common words are short.
inline std::vector<Spelling> spell_vocabulary() {
  constexpr std::string_view syllables = "badefigokulamenipors";
  std::vector<Spelling> words(vocabulary_size);
  for (std::size_t number = 0; number < words.size(); ++number) {
    auto& [letters, size] = words[number];
    for (const char digit : std::to_string(number)) {
      size += syllables.copy(&letters[size], 2, 2 * static_cast<std::size_t>(digit - '0'));
    }
    letters[size++] = ' ';
  }
  return words;
}

/// Ten words, with a space between each two.
inline std::string make_line(std::int64_t index) {
  static const std::vector<Spelling> vocabulary = spell_vocabulary();
  std::array<char, words_per_line * sizeof(Spelling)> line{};
  std::size_t size = 0;
  for (const std::int64_t rank : zipf_ranks(index)) {
    std::memcpy(&line[size], &vocabulary[rank - 1], sizeof(Spelling));
    size += vocabulary[rank - 1].size;
  }
  return {line.data(), size - 1};
}

constexpr std::int64_t word_digest(std::string_view word, std::int64_t count) {
  return mix((count << 16) + (word.size() << 8) + word.back());
}

/// A range of amounts. Each version of a rule states the same range from another origin, so that an
/// order must be tested against the one in state, but gets the same answer whichever that is.
struct Rule {
  std::int64_t id = 0;
  std::int64_t version = 0;
  std::int64_t low = 0;
  std::int64_t width = 0;
};

/// Versions count through all rules: the first rule_count are the original ones.
constexpr Rule make_rule(std::int64_t version) {
  const std::int64_t id = version % rule_count;
  return {.id = id,
          .version = version,
          .low = amount_of(id) + version,
          .width = 1 + (mix(id) >> 20) % 20};
}

inline bool matches(const Rule& rule, const Order& order) {
  return static_cast<std::uint64_t>(order.amount + rule.version - rule.low) <
         static_cast<std::uint64_t>(rule.width);
}

/// The rules that come with the order of this index: all with the first, then one a second.
inline void publish_rules(std::int64_t index, freshet::Collector<Rule>& out) {
  if (index % orders_per_replacement != 0) return;
  const std::int64_t newest = rule_count - 1 + index / orders_per_replacement;
  for (std::int64_t version = index == 0 ? 0 : newest; version <= newest; ++version) {
    out.collect(make_rule(version));
  }
}

/// A change to a table. A key's change of the highest version is its row.
struct Change {
  std::int64_t id = 0;
  std::int64_t version = 0;
  std::int64_t customer = 0;
  std::int64_t amount = 0;
  std::int64_t quantity = 0;
  double price = 0;
  std::string status;
  std::string region;
};

inline Change make_change(std::int64_t index, std::int64_t count) {
  const std::int64_t random = mix(index);
  const std::int64_t id = shuffle(index, count) / changes_per_key;
  return {.id = id,
          .version = index,
          .customer = random % users,
          .amount = amount_of(index),
          .quantity = 1 + (random >> 20) % 100,
          .price = static_cast<double>((random >> 24) % 100'000) / 4,
          .status = status_of(index),
          .region = std::string(regions[mix(id) % regions.size()])};
}

}  // namespace bench
