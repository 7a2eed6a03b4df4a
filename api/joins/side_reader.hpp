#pragma once

#include <cstddef>
#include <variant>

#include "freshet/api/types/heap_size.hpp"
#include "freshet/api/windows/functions/iterable.hpp"

namespace freshet::detail {

/// Reads one stream's records out of a window that holds those of two. A chunk's id is one more
/// than the place in the window where it starts.
template <std::size_t Side, class Tagged>
class SideReader final : public ChunkReader<std::variant_alternative_t<Side, Tagged>> {
  using T = std::variant_alternative_t<Side, Tagged>;

 public:
  /// The window has `count` records of this side.
  SideReader(const Iterable<Tagged>& window, std::size_t count)
      : window_(window), count_(count), next_(window.begin()) {}

  /// It must not outlive the reader.
  [[nodiscard]] Iterable<T> records() const { return {*this, 1, count_}; }

  [[nodiscard]] Chunk<T> read(ChunkId id) const override {
    if (id < place_) {
      next_ = window_.begin();
      place_ = 1;
    }
    for (; place_ < id; ++place_) ++next_;

    Chunk<T> chunk;
    std::size_t bytes = 0;
    for (; next_ != window_.end() && chunk.records.size() < count_ && bytes < chunk_bytes;
         ++next_, ++place_) {
      if (const T* record = std::get_if<Side>(next_.operator->())) {
        chunk.records.push_back({*record, no_timestamp});
        bytes += sizeof(TimestampedValue<T>) + heap_size(*record);
      }
    }
    chunk.next = place_;
    return chunk;
  }

 private:
  /// An Iterable keeps its first chunk, so a side that is no larger is read from state only once.
  static constexpr std::size_t chunk_bytes = std::size_t{4} << 20;

  const Iterable<Tagged>& window_;
  std::size_t count_;
  // Where the last read ended, which is where the next usually starts.
  mutable Iterable<Tagged>::Iterator next_;
  mutable ChunkId place_ = 1;
};

}  // namespace freshet::detail
