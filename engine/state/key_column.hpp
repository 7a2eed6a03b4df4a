#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace freshet::engine {

/// Every key belongs to one of this many groups, which are the unit of rescaling.
inline constexpr std::uint32_t key_group_count = 32768;

/// It decides where a key is stored, so it never changes.
std::uint64_t key_hash(std::string_view encoded_key);

/// The group of a key that has this key_hash().
constexpr std::uint32_t key_group_of(std::uint64_t hash) {
  return static_cast<std::uint32_t>(hash >> 49);
}

/// Each subtask owns a run of groups.
constexpr std::uint32_t subtask_of(std::uint32_t key_group, std::uint32_t parallelism) {
  return key_group * parallelism / key_group_count;
}

/// The first group that a subtask owns. Its run ends where the next subtask's begins.
constexpr std::uint32_t first_key_group(std::uint32_t subtask, std::uint32_t parallelism) {
  return ((subtask * key_group_count) + parallelism - 1) / parallelism;
}

/// A short key padded with zeros, so that comparing or copying it takes three words. For a long
/// key it holds the number under which its container keeps the bytes.
class alignas(8) PackedKey {
 public:
  static constexpr std::size_t longest_short = 23;
  /// Every string has a buffer of this size, of which a small one fills a part.
  static constexpr std::size_t small_bytes = 16;
  static_assert(std::string().capacity() + 1 >= small_bytes);

  void set_short(std::string_view key) {
    key.copy(bytes_.data(), key.size());
    size_ = static_cast<std::uint8_t>(key.size());
  }
  /// As set_short(), without a branch on the size, which words and names make unpredictable.
  void set_small(const std::string& key) {
    static constexpr auto mask = [] {
      std::array<char, 2 * small_bytes> ones_then_zeros{};
      std::fill_n(ones_then_zeros.begin(), small_bytes, '\xff');
      return ones_then_zeros;
    }();
    using Bytes = std::array<char, small_bytes>;
    Bytes bytes;
    std::memcpy(bytes.data(), key.data(), small_bytes);
    const char* const keep = mask.data() + small_bytes - key.size();
    for (std::size_t i = 0; i < small_bytes; ++i) bytes[i] = static_cast<char>(bytes[i] & keep[i]);
    std::memcpy(bytes_.data(), bytes.data(), small_bytes);
    size_ = static_cast<std::uint8_t>(key.size());
  }
  void set_long(std::size_t number) {
    std::memcpy(bytes_.data(), &number, sizeof number);
    size_ = longest_short + 1;
  }

  [[nodiscard]] bool is_short() const { return size_ <= longest_short; }
  [[nodiscard]] std::string_view short_key() const { return {bytes_.data(), size_}; }
  [[nodiscard]] std::size_t number() const {
    std::size_t number = 0;
    std::memcpy(&number, bytes_.data(), sizeof number);
    return number;
  }

  bool operator==(const PackedKey& other) const {
    return std::memcmp(this, &other, sizeof other) == 0;
  }

 private:
  std::array<char, longest_short> bytes_{};
  std::uint8_t size_ = 0;
};

/// The encoded keys of one batch.
class KeyColumn {
 public:
  void clear();

  /// Replaces its keys with `rows` empty ones, each of which may be set once.
  void reset(std::size_t rows);

  void set(std::size_t row, std::string_view encoded_key) {
    if (encoded_key.size() <= PackedKey::longest_short) {
      keys_[row].set_short(encoded_key);
    } else {
      keys_[row].set_long(add_long(encoded_key));
    }
  }

  void set_string(std::size_t row, const std::string& key) {
    if (key.size() <= PackedKey::small_bytes) {
      keys_[row].set_small(key);
    } else {
      set(row, key);
    }
  }

  void push_back(std::string_view encoded_key) {
    keys_.emplace_back();
    set(keys_.size() - 1, encoded_key);
  }

  /// Hashes all keys. Call it once after the last is in.
  void seal();

  [[nodiscard]] std::size_t size() const { return keys_.size(); }
  [[nodiscard]] std::span<const std::uint64_t> hashes() const { return hashes_; }
  [[nodiscard]] const PackedKey& packed(std::size_t row) const { return keys_[row]; }

  std::string_view operator[](std::size_t row) const {
    const PackedKey& key = keys_[row];
    return key.is_short() ? key.short_key() : long_key(key.number());
  }

 private:
  std::size_t add_long(std::string_view key);
  [[nodiscard]] std::string_view long_key(std::size_t number) const;

  std::vector<PackedKey> keys_;
  std::vector<std::uint64_t> hashes_;
  std::string long_bytes_;
  std::vector<std::size_t> long_ends_;
};

}  // namespace freshet::engine
