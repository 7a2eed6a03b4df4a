#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "freshet/api/state/map_column.hpp"
#include "freshet/api/windows/functions/iterable.hpp"
#include "freshet/api/windows/state/pane.hpp"

namespace freshet::detail {

/// The records of the windows of the key in hand. Each window has a chain of chunks, so that it
/// may be larger than memory, and two are joined in constant time.
template <class T>
class RecordChunks final : public ChunkReader<T> {
 public:
  explicit RecordChunks(engine::KeyedBackend& backend)
      : chunks_(declare_column<MapColumn<ChunkId, Chunk<T>>>(backend, name)) {}

  [[nodiscard]] Chunk<T> read(ChunkId id) const override {
    Chunk<T> copy;
    peek(id, [&](const Chunk<T>& chunk) { copy = chunk; });
    return copy;
  }

  void append(Pane& pane, TimestampedValue<T> record, ChunkId& ids_made) const {
    if (pane.records == 0 || pane.last_bytes >= chunk_bytes) {
      const ChunkId id = ++ids_made;
      join(pane, {.first = id, .last = id});
    }
    ++pane.records;
    pane.last_bytes += sizeof record + heap_size(record.value);
    chunks_.modify(pane.last, [&](Chunk<T>& chunk) { chunk.records.push_back(std::move(record)); });
  }

  /// Puts the chain of `tail` after that of `pane`.
  void join(Pane& pane, const Pane& tail) const {
    if (tail.first == 0) return;
    link(pane, tail.first);
    pane.last = tail.last;
    pane.records += tail.records;
    pane.last_bytes = tail.last_bytes;
  }

  void clear(Pane& pane) const {
    for (ChunkId id = pane.first, next = 0; id != 0; id = next) {
      peek(id, [&](const Chunk<T>& chunk) { next = chunk.next; });
      chunks_.remove(id);
    }
    pane = {};
  }

  /// Asks `unwanted(const TimestampedValue<T>&)` of each record once, in order.
  template <class Predicate>
  void remove_if(Pane& pane, Predicate& unwanted) const {
    Pane kept{.last_bytes = pane.last_bytes};
    // Whether the last chunk that was kept still points to one that was not.
    bool broken = false;
    for (ChunkId id = pane.first, next = 0; id != 0; id = next) {
      Chunk<T> chunk = read(id);
      next = chunk.next;
      const std::size_t removed = std::erase_if(
          chunk.records, [&](const TimestampedValue<T>& record) { return unwanted(record); });
      if (chunk.records.empty()) {
        chunks_.remove(id);
        broken = true;
        continue;
      }
      if (std::exchange(broken, false) || kept.first == 0) link(kept, id);
      kept.last = id;
      kept.records += chunk.records.size();
      if (removed > 0) chunks_.put(id, std::move(chunk));
    }
    if (broken) {
      link(kept, 0);
      kept.last_bytes = chunk_bytes;
    }
    pane = kept;
  }

 private:
  static constexpr const char* name = "freshet.window-records";
  static constexpr std::size_t chunk_bytes = 8192;

  template <class Function>
  void peek(ChunkId id, Function function) const {
    if (!chunks_.peek(id, function)) throw_missing_element(name);
  }

  void link(Pane& pane, ChunkId next) const {
    if (pane.first == 0) {
      pane.first = next;
    } else {
      chunks_.modify(pane.last, [&](Chunk<T>& chunk) { chunk.next = next; });
    }
  }

  MapColumn<ChunkId, Chunk<T>>& chunks_;
};

}  // namespace freshet::detail
