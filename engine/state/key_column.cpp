#include "freshet/engine/state/key_column.hpp"

#include <type_traits>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "freshet/engine/base/bytes.hpp"

namespace freshet::engine {
namespace {

/// XXH3 branches on its input's size, which is unpredictable among words or names. With its padding
/// every short key has the same.
std::uint64_t hash_short(const PackedKey& key) {
  static_assert(std::has_unique_object_representations_v<PackedKey>);
  return XXH3_64bits(&key, sizeof key);
}

}  // namespace

std::uint64_t key_hash(std::string_view encoded_key) {
  if (encoded_key.size() > PackedKey::longest_short) return stable_hash(encoded_key);
  PackedKey key;
  key.set_short(encoded_key);
  return hash_short(key);
}

void KeyColumn::clear() {
  keys_.clear();
  long_bytes_.clear();
  long_ends_.clear();
}

void KeyColumn::reset(std::size_t rows) {
  clear();
  keys_.resize(rows);
}

[[gnu::flatten]] void KeyColumn::seal() {
  hashes_.resize(size());
  for (std::uint64_t* hash = hashes_.data(); const PackedKey& key : keys_) {
    *hash++ = key.is_short() ? hash_short(key) : stable_hash(long_key(key.number()));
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
