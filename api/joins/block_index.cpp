#include "freshet/api/joins/block_index.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace freshet::detail {
namespace {

constexpr std::size_t most_children = 32;

/// The place of the last child that starts at or before `time`, or else of the first.
std::ptrdiff_t place_for(std::span<const BlockIndex::Child> children, Timestamp time) {
  const auto later = children.subspan(1);
  return std::ranges::upper_bound(later, time, {}, &BlockIndex::Child::start) - later.begin();
}

}  // namespace

BlockIndex::Branch BlockIndex::branch(NodeId id) const {
  std::optional<Branch> found = branches_.get(id);
  if (!found) throw_missing_element("interval join");
  return *std::move(found);
}

NodeId BlockIndex::block_for(const BlockTree& tree, Timestamp time) const {
  NodeId node = tree.root;
  for (std::uint32_t level = 0; level < tree.height; ++level) {
    const Branch children = branch(node);
    node = children[place_for(children, time)].id;
  }
  return node;
}

void BlockIndex::for_each_block(const BlockTree& tree, Timestamp first, Timestamp last,
                                const std::function<void(NodeId)>& visit) const {
  if (tree.empty()) return;
  if (tree.height == 0) {
    visit(tree.root);
    return;
  }
  const Branch children = branch(tree.root);
  // A child that starts before `first` may end with rows at that time.
  const std::ptrdiff_t begin = place_for(children, earlier_by(first, Duration(1)));
  for (std::ptrdiff_t place = begin, end = place_for(children, last); place <= end; ++place) {
    for_each_block({.root = children[place].id, .height = tree.height - 1}, first, last, visit);
  }
}

NodeId BlockIndex::add_block(BlockTree& tree, Timestamp time, Timestamp start) const {
  const Child block{.start = start, .id = ++tree.last_id};
  if (tree.empty()) {
    tree.root = block.id;
  } else if (const auto sibling = insert(tree, tree.root, tree.height, time, block)) {
    branches_.put(++tree.last_id, {{.start = no_timestamp, .id = tree.root}, *sibling});
    tree.root = tree.last_id;
    ++tree.height;
  }
  return block.id;
}

std::optional<BlockIndex::Child> BlockIndex::insert(BlockTree& tree, NodeId node,
                                                    std::uint32_t height, Timestamp time,
                                                    Child block) const {
  if (height == 0) return block;
  Branch children = branch(node);
  const auto place = children.begin() + place_for(children, time);
  const std::optional<Child> added = insert(tree, place->id, height - 1, time, block);
  if (!added) return std::nullopt;
  children.insert(place + 1, *added);

  std::optional<Child> sibling;
  if (children.size() > most_children) {
    const auto middle = children.begin() + (most_children / 2);
    sibling = {.start = middle->start, .id = ++tree.last_id};
    branches_.put(sibling->id, Branch(middle, children.end()));
    children.erase(middle, children.end());
  }
  branches_.put(node, std::move(children));
  return sibling;
}

void BlockIndex::remove_first_block(BlockTree& tree) const {
  if (remove_first(tree.root, tree.height)) tree = {};
}

bool BlockIndex::remove_first(NodeId node, std::uint32_t height) const {
  if (height == 0) return true;
  Branch children = branch(node);
  if (!remove_first(children.front().id, height - 1)) return false;
  if (children.size() == 1) {
    branches_.remove(node);
    return true;
  }
  children.erase(children.begin());
  branches_.put(node, std::move(children));
  return false;
}

}  // namespace freshet::detail
