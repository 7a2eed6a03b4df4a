#include "freshet/engine/state/key_column.hpp"

#include <utility>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "freshet/engine/base/bytes.hpp"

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
  hashes_.resize(size());
  dealt_.resize(size());
  if (hash_sizes<0, 3>() + hash_sizes<4, 8>() + hash_sizes<9, 16>() == size()) return;
  for (std::size_t row = 0; row < size(); ++row) {
    if (const std::string_view key = (*this)[row]; key.size() > 16) hashes_[row] = stable_hash(key);
  }
}

template <std::size_t Least, std::size_t Most>
std::size_t KeyColumn::hash_sizes() {
  std::uint32_t* const rows = dealt_.data();
  std::size_t count = 0;
  for (std::uint32_t row = 0; const PackedKey& key : keys_) {
    rows[count] = row++;
    count += static_cast<std::size_t>(key.short_key().size() - Least <= Most - Least);
  }
  for (const std::uint32_t row : std::span(rows, count)) {
    const std::string_view key = keys_[row].short_key();
    if (key.size() - Least > Most - Least) std::unreachable();
    hashes_[row] = XXH3_64bits(key.data(), key.size());  // stable_hash(), inlined.
  }
  return count;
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
