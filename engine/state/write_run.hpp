#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "freshet/engine/base/bytes.hpp"

namespace freshet::engine {

/// Changes to a store, with at most one for each row.
class WriteRun {
 public:
  struct Change {
    std::string_view key;
    /// Nothing deletes the row.
    std::optional<std::string_view> value;
  };

  /// An empty run with a little more room than this one fills.
  [[nodiscard]] WriteRun successor() const;

  /// Throws Error for a row of more than 1 GiB.
  void add(Change change);
  /// Deletes the rows that start with `prefix`, before any of the run's changes apply.
  void erase_prefix(std::string_view prefix);

  /// Orders the changes by key.
  void sort();

  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  Change operator[](std::size_t index) const;
  [[nodiscard]] std::span<const std::string> erased_prefixes() const { return prefixes_; }

  /// The memory that it fills; 0 if it changes nothing.
  [[nodiscard]] std::size_t bytes() const {
    return bytes_.size() + (entries_.size() * sizeof(Entry)) + prefix_bytes_;
  }

 private:
  struct Entry {
    /// Eight bytes of the key as a number, which settles most comparisons.
    std::uint64_t order;
    std::size_t offset;
    std::uint32_t key_size;
    /// Negative for a deletion.
    std::int32_t value_size;
  };

  [[nodiscard]] std::string_view key(const Entry& entry) const {
    return bytes_.view().substr(entry.offset, entry.key_size);
  }

  /// Sorts entries whose `order` is the eight bytes before `depth`, and who agree before those.
  void sort(std::size_t first, std::size_t last, std::size_t depth);

  /// Sorted entries point all over the bytes, and are read in order.
  void prefetch_after(std::size_t index) const;

  ByteWriter bytes_;
  std::vector<Entry> entries_;
  std::vector<std::string> prefixes_;
  std::size_t prefix_bytes_ = 0;
};

}  // namespace freshet::engine
