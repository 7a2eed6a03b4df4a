#include "freshet/engine/exchange/partitioner.hpp"

#include <algorithm>
#include <random>

#include "freshet/engine/state/key_column.hpp"

namespace freshet::engine {
namespace {

using Targets = std::span<std::uint32_t>;

Partitioner by_key(KeyExtractor key) {
  return [key = std::move(key), keys = KeyColumn()](const Batch& batch, std::uint32_t count,
                                                    Targets targets) mutable {
    key(batch, keys);
    std::ranges::transform(keys.hashes(), targets.begin(), [count](std::uint64_t hash) {
      return subtask_of(key_group_of(hash), count);
    });
  };
}

Partitioner in_turn(std::uint64_t first) {
  return [turn = first](const Batch& /*batch*/, std::uint32_t count, Targets targets) mutable {
    turn %= count;
    for (std::uint32_t& target : targets) {
      target = static_cast<std::uint32_t>(turn);
      if (++turn == count) turn = 0;
    }
  };
}

Partitioner at_random(std::uint64_t seed) {
  return [random = std::mt19937_64(seed)](const Batch& /*batch*/, std::uint32_t count,
                                          Targets targets) mutable {
    std::uniform_int_distribution<std::uint32_t> draw(0, count - 1);
    std::ranges::generate(targets, [&] { return draw(random); });
  };
}

void to_first(const Batch& /*batch*/, std::uint32_t /*count*/, Targets targets) {
  std::ranges::fill(targets, 0);
}

}  // namespace

Partitioner make_partitioner(const Edge& edge, std::uint64_t seed) {
  switch (edge.exchange) {
    case Exchange::hash:
      return by_key(edge.key);
    case Exchange::shuffle:
      return at_random(seed);
    case Exchange::global:
      return to_first;
    case Exchange::custom:
      return edge.partitioner;
    default:
      return in_turn(seed);
  }
}

std::vector<std::uint32_t> counterparts(Exchange exchange, std::uint32_t subtask, std::uint32_t own,
                                        std::uint32_t others) {
  const bool pointwise = exchange == Exchange::forward || exchange == Exchange::rescale;
  std::vector<std::uint32_t> found;
  for (std::uint32_t other = 0; other < others; ++other) {
    // Each subtask of the larger side belongs to one of the smaller.
    const bool paired =
        own >= others ? subtask * others / own == other : other * own / others == subtask;
    if (paired || !pointwise) found.push_back(other);
  }
  return found;
}

}  // namespace freshet::engine
