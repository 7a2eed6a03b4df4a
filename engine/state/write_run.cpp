#include "freshet/engine/state/write_run.hpp"

#include <algorithm>
#include <format>

#include <boost/sort/pdqsort/pdqsort.hpp>

#include "freshet/engine/base/error.hpp"
#include "freshet/engine/state/key_order.hpp"

namespace freshet::engine {

WriteRun WriteRun::successor() const {
  WriteRun next;
  next.entries_.reserve(size() + (size() / 8));
  next.bytes_.extend(bytes_.size() + (bytes_.size() / 8));
  next.bytes_.clear();
  return next;
}

void WriteRun::add(Change change) {
  constexpr std::size_t largest_row = std::size_t{1} << 30;
  const std::string_view value = change.value.value_or("");
  if (change.key.size() + value.size() > largest_row) {
    throw Error(
        std::format("one key's state values take {} bytes, and the limit is 1 GiB: keep "
                    "large collections in list or map state",
                    change.key.size() + value.size()));
  }
  entries_.push_back({.order = leading_bytes(change.key),
                      .offset = bytes_.size(),
                      .key_size = static_cast<std::uint32_t>(change.key.size()),
                      .value_size = change.value ? static_cast<std::int32_t>(value.size()) : -1});
  bytes_.write_raw(change.key);
  bytes_.write_raw(value);
}

void WriteRun::erase_prefix(std::string_view prefix) {
  prefixes_.emplace_back(prefix);
  prefix_bytes_ += sizeof(std::string) + prefix.size();
}

void WriteRun::sort() { sort(0, size(), sizeof(Entry::order)); }

// NOLINTNEXTLINE(misc-no-recursion): at most deepest / 8 levels.
void WriteRun::sort(std::size_t first, std::size_t last, std::size_t depth) {
  constexpr std::size_t few = 16;
  constexpr std::size_t deepest = 128;
  const auto at = [&](std::size_t index) {
    return entries_.begin() + static_cast<std::ptrdiff_t>(index);
  };
  boost::sort::pdqsort_branchless(at(first), at(last), [](const Entry& left, const Entry& right) {
    return left.order < right.order;
  });
  // Ties are settled in a pass of their own, in which their keys can be prefetched. Many rows share
  // their first bytes if they are timers or the elements of one key, so those go by their next.
  for (std::size_t begin = first, end = first; begin < last; begin = end) {
    for (; end < last && entries_[end].order == entries_[begin].order; ++end) prefetch_after(end);
    if (end - begin <= few || depth == deepest) {
      std::ranges::sort(at(begin), at(end), {}, [this](const Entry& entry) { return key(entry); });
      continue;
    }
    for (std::size_t index = begin; index < end; ++index) {
      prefetch_after(index);
      const std::string_view whole = key(entries_[index]);
      entries_[index].order = leading_bytes(whole.substr(std::min(depth, whole.size())));
    }
    sort(begin, end, depth + sizeof(Entry::order));
  }
}

void WriteRun::prefetch_after(std::size_t index) const {
  if (const std::size_t ahead = index + 32; ahead < size()) {
    const char* start = bytes_.view().data() + entries_[ahead].offset;
    __builtin_prefetch(start);
    __builtin_prefetch(start + entries_[ahead].key_size);
  }
}

WriteRun::Change WriteRun::operator[](std::size_t index) const {
  prefetch_after(index);
  const Entry& entry = entries_[index];
  if (entry.value_size < 0) return {.key = key(entry)};
  return {.key = key(entry),
          .value = bytes_.view().substr(entry.offset + entry.key_size,
                                        static_cast<std::size_t>(entry.value_size))};
}

}  // namespace freshet::engine
