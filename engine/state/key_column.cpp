#include "freshet/engine/state/key_column.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace freshet::engine {
namespace {

template <std::size_t Bytes>
void hash_all(std::span<const PackedKey> keys, std::span<std::uint64_t> hashes) {
  for (std::size_t row = 0; row < keys.size(); ++row) {
    hashes[row] = XXH3_64bits(keys[row].short_key().data(), Bytes);
  }
}

}  // namespace

void KeyColumn::clear() {
  keys_.clear();
  long_bytes_.clear();
  long_ends_.clear();
}

void KeyColumn::reset(std::size_t rows) {
  clear();
  keys_.resize(rows);
}

void KeyColumn::seal() {
  // XXH3 branches on a key's size, which is unpredictable among words or names. So the rows are
  // first dealt out by the branch that they will take.
  constexpr std::size_t branches = 4;
  hashes_.resize(size());
  dealt_.resize(branches * size());
  std::array<std::size_t, branches> counts{};
  for (std::uint32_t row = 0; row < hashes_.size(); ++row) {
    const std::size_t bytes = keys_[row].short_key().size();
    const std::size_t branch =
        std::size_t{bytes > 3} + std::size_t{bytes > 8} + std::size_t{bytes > 16};
    dealt_[(branch * hashes_.size()) + counts[branch]++] = row;
  }
  for (std::size_t branch = 0; branch < branches; ++branch) {
    for (const std::uint32_t row : std::span(dealt_).subspan(branch * size(), counts[branch])) {
      const std::string_view key = (*this)[row];
      hashes_[row] = XXH3_64bits(key.data(), key.size());  // stable_hash(), inlined.
    }
  }
}

void KeyColumn::seal(std::size_t key_bytes) {
  hashes_.resize(size());
  if (key_bytes == sizeof(std::uint64_t)) {
    hash_all<sizeof(std::uint64_t)>(keys_, hashes_);
  } else if (key_bytes == sizeof(std::uint32_t)) {
    hash_all<sizeof(std::uint32_t)>(keys_, hashes_);
  } else {
    seal();
  }
}

std::size_t KeyColumn::add_long(std::string_view key) {
  long_bytes_ += key;
  long_ends_.push_back(long_bytes_.size());
  return long_ends_.size() - 1;
}

std::string_view KeyColumn::long_key(std::size_t number) const {
  const std::size_t start = number == 0 ? 0 : long_ends_[number - 1];
  return std::string_view(long_bytes_).substr(start, long_ends_[number] - start);
}

}  // namespace freshet::engine
