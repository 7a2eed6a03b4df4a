#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "freshet/api/joins/block_index.hpp"

namespace freshet::detail {

template <class T>
struct TimedRow {
  Timestamp time = no_timestamp;
  T row{};
};

/// Keyed state that holds rows in order of time, and of arrival within one time. One key may have
/// more than fit in memory, and each call takes logarithmic time beside the rows that it visits.
///
/// The newest rows lie in the key's own state. Older ones are in blocks, under a BlockIndex.
template <class T>
class RowsByTime {
 public:
  RowsByTime(engine::KeyedBackend& backend, std::string name)
      : backend_(backend), name_(std::move(name)), top_(backend, name_) {}

  void add(TimedRow<T>&& row) {
    top_.modify([&](Top& top) {
      if (row.time < top.blocks_end) {
        add_to_blocks(top.tree, std::move(row));
      } else if (Block upper = insert(top.newest, std::move(row)); !upper.empty()) {
        top.blocks_end = top.newest.back().time;
        add_block(top.tree, end_of_time, std::exchange(top.newest, std::move(upper)));
      }
    });
  }

  /// Calls `visit(const TimedRow<T>&)` on the rows from `first` to `last`. The key has rows.
  template <class Visit>
  void for_each(Timestamp first, Timestamp last, Visit visit) {
    const auto visit_block = [&](const Block& rows) {
      for (auto row = first_from(rows, first); row != rows.end() && row->time <= last; ++row) {
        visit(*row);
      }
    };
    top_.modify([&](const Top& top) {
      if (!top.tree.empty() && first <= top.blocks_end) {
        std::size_t visited = 0;
        older().index.for_each_block(top.tree, first, last, [&](NodeId id) {
          if (++visited <= cached_blocks) older().blocks->find(id);
          if (!older().blocks->peek(id, visit_block)) throw_missing_element(name_);
        });
      }
      visit_block(top.newest);
    });
  }

  /// Removes the rows before `time`, and returns the time of the first that is left.
  std::optional<Timestamp> remove_before(Timestamp time) {
    const auto oldest = top_.modify([&](Top& top) {
      if (const auto left = remove_blocks_before(top.tree, time)) return left;
      top.blocks_end = no_timestamp;
      return trim(top.newest, time);
    });
    if (!oldest) top_.clear();
    return oldest;
  }

  void clear() {
    if (top_.modify([](const Top& top) { return !top.tree.empty(); })) {
      older().index.clear();
      older().blocks->clear();
    }
    top_.clear();
  }

 private:
  using Block = std::vector<TimedRow<T>>;

  struct Top {
    Block newest;
    BlockTree tree;
    /// The time of the last row in the tree, if it has any.
    Timestamp blocks_end = no_timestamp;
  };

  struct Older {
    BlockIndex index;
    MapColumn<NodeId, Block>* blocks;
  };

  static constexpr std::size_t first_rows = 4;
  static constexpr std::size_t most_rows = 64;
  static constexpr std::size_t most_bytes = std::size_t{64} << 10;
  /// A visit keeps only its first blocks in memory, as it may cover more than would fit.
  static constexpr std::size_t cached_blocks = 2;

  static auto first_from(auto& rows, Timestamp time) {
    return std::ranges::lower_bound(rows, time, {}, &TimedRow<T>::time);
  }

  /// If that overfills the block, it loses its upper half, which is returned.
  static Block insert(Block& rows, TimedRow<T>&& row) {
    rows.reserve(first_rows);
    const auto place = std::ranges::upper_bound(rows, row.time, {}, &TimedRow<T>::time);
    rows.insert(place, std::move(row));
    if (rows.size() <= most_rows && (rows.size() == 1 || heap_size(rows) <= most_bytes)) return {};
    const auto middle = rows.begin() + (std::ssize(rows) / 2);
    Block upper(std::make_move_iterator(middle), std::make_move_iterator(rows.end()));
    rows.erase(middle, rows.end());
    rows.shrink_to_fit();
    return upper;
  }

  static std::optional<Timestamp> trim(Block& rows, Timestamp time) {
    rows.erase(rows.begin(), first_from(rows, time));
    return rows.empty() ? std::nullopt : std::optional(rows.front().time);
  }

  /// Declared on first use, because every state takes room in every key.
  Older& older() {
    if (!older_) {
      older_.emplace(BlockIndex(backend_, name_ + "-index"),
                     &declare_column<MapColumn<NodeId, Block>>(backend_, name_ + "-blocks"));
    }
    return *older_;
  }

  void add_block(BlockTree& tree, Timestamp after, Block&& rows) {
    const NodeId id = older().index.add_block(tree, after, rows.front().time);
    older().blocks->put(id, std::move(rows));
  }

  void add_to_blocks(BlockTree& tree, TimedRow<T>&& row) {
    const Timestamp time = row.time;
    Block upper = older().blocks->modify(older().index.block_for(tree, time),
                                         [&](Block& rows) { return insert(rows, std::move(row)); });
    if (!upper.empty()) add_block(tree, time, std::move(upper));
  }

  std::optional<Timestamp> remove_blocks_before(BlockTree& tree, Timestamp time) {
    while (!tree.empty()) {
      const NodeId id = older().index.first_block(tree);
      const auto left = older().blocks->modify(id, [&](Block& rows) { return trim(rows, time); });
      if (left) return left;
      older().blocks->remove(id);
      older().index.remove_first_block(tree);
    }
    return std::nullopt;
  }

  engine::KeyedBackend& backend_;
  std::string name_;
  ValueState<Top> top_;
  std::optional<Older> older_;
};

}  // namespace freshet::detail
