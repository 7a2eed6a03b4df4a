#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "freshet/api/state/handles.hpp"
#include "freshet/engine/base/time.hpp"

namespace freshet::detail {

/// Names a block or a branch within one key's tree.
using NodeId = std::uint64_t;

/// The top of one key's tree of blocks. The caller stores it.
struct BlockTree {
  /// Zero if the tree is empty.
  NodeId root = 0;
  NodeId last_id = 0;
  /// The levels of branches above the blocks.
  std::uint32_t height = 0;

  [[nodiscard]] bool empty() const { return root == 0; }
};

/// Finds blocks of rows by time, for the key in hand. Blocks are in order of time, and one time may
/// fill many. It is a B+ tree whose branches are entries of a map state, so it spills like one.
/// Blocks leave only from the front, so branches never need to merge.
class BlockIndex {
 public:
  BlockIndex(engine::KeyedBackend& backend, std::string_view name) : branches_(backend, name) {}

  /// The last block that starts at or before `time`, or else the first. The tree is not empty.
  [[nodiscard]] NodeId block_for(const BlockTree& tree, Timestamp time) const;
  /// The tree is not empty.
  [[nodiscard]] NodeId first_block(const BlockTree& tree) const {
    return block_for(tree, no_timestamp);
  }

  /// Visits, in order, each block that may hold times from `first` to `last`.
  void for_each_block(const BlockTree& tree, Timestamp first, Timestamp last,
                      const std::function<void(NodeId)>& visit) const;

  /// Adds a block that starts at `start`, right after block_for(`time`) if there is any.
  NodeId add_block(BlockTree& tree, Timestamp time, Timestamp start) const;
  void remove_first_block(BlockTree& tree) const;
  /// Drops all branches. The caller drops the tree.
  void clear() const { branches_.clear(); }

  struct Child {
    /// No row below it is earlier, and none below an earlier child is later. That of a branch's
    /// first child is ignored.
    Timestamp start;
    NodeId id = 0;
  };

 private:
  using Branch = std::vector<Child>;

  [[nodiscard]] Branch branch(NodeId id) const;
  /// Returns the new sibling that is to follow `node`, if it now has one.
  std::optional<Child> insert(BlockTree& tree, NodeId node, std::uint32_t height, Timestamp time,
                              Child block) const;
  /// Returns whether the node went with the block.
  [[nodiscard]] bool remove_first(NodeId node, std::uint32_t height) const;

  MapState<NodeId, Branch> branches_;
};

}  // namespace freshet::detail
