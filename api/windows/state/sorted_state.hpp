#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <boost/container/small_vector.hpp>

#include "freshet/api/state/map_column.hpp"
#include "freshet/api/state/value_column.hpp"

namespace freshet::detail {

using PageId = std::uint64_t;

/// A page is never empty. Its bound is at least its keys, and below those of the next.
template <class K>
struct PageRef {
  K bound;
  PageId id = 0;
};

/// Keyed state that is an ordered map, with a Head beside it for as long as it has entries.
///
/// The highest entries lie in the key's own row, and a single one costs no allocation. Lower ones
/// move out in pages, which are read on demand, so a map may be larger than memory.
template <class K, class V, class Head = std::monostate>
class SortedState {
 public:
  struct Entry {
    K key;
    V value;
  };
  class View;

  SortedState() = default;
  SortedState(engine::KeyedBackend& backend, std::string name)
      : backend_(&backend),
        name_(std::move(name)),
        roots_(&declare_column<ValueColumn<Root>>(backend, name_)) {}

  [[nodiscard]] bool is_empty() const { return roots_->find() == nullptr; }

  /// Calls `function(View&)` on the map of the key in hand. Calls do not nest.
  template <class Function>
  void modify(Function function) {
// Under -fvisibility-inlines-hidden, GCC takes the captured lambda for less visible than this one.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wattributes"
    const bool emptied = roots_->upsert([&](Root& root, bool /*fresh*/) {
      View view(*this, root);
      function(view);
      if (directory_open_) [[unlikely]]
        put_back();
      return view.empty();
    });
#pragma GCC diagnostic pop
    if (emptied) roots_->clear();
  }

 private:
  // Narrow counts fit a key with one session into a cache line.
  using Page = boost::container::small_vector<
      Entry, 1, void,
      boost::container::small_vector_options_t<boost::container::stored_size<std::uint32_t>>>;
  using Directory = std::vector<PageRef<K>>;

  struct Root {
    Head head;
    /// The entries above all bounds.
    Page last;
    /// Zero while there are no other pages.
    PageId pages_made = 0;
  };

  static constexpr std::size_t page_entries = 128;
  static constexpr std::size_t last_page = std::numeric_limits<std::size_t>::max();

  Directory& directory() {
    // Declared late, because each state that is declared is prefetched for every record.
    if (pages_ == nullptr) {
      directories_ = &declare_column<ValueColumn<Directory>>(*backend_, name_ + ".directory");
      pages_ = &declare_column<MapColumn<PageId, Page>>(*backend_, name_ + ".pages");
    }
    if (!std::exchange(directory_open_, true)) {
      directories_->upsert(
          [&](Directory& stored, bool) { directory_ = std::exchange(stored, {}); });
    }
    return directory_;
  }

  /// Exchanges the page that is held for the one at that place in the directory.
  void hold(std::size_t place) {
    if (place == held_place_) return;
    if (held_place_ != last_page) {
      pages_->put(directory_[held_place_].id, std::move(held_));
    }
    held_place_ = place;
    if (place == last_page) return;
    pages_->modify(directory_[place].id, [&](Page& stored) { held_ = std::exchange(stored, {}); });
  }

  [[gnu::noinline]] void put_back() {
    hold(last_page);
    directory_open_ = false;
    if (directory_.empty()) {
      directories_->clear();
    } else {
      directories_->update(std::move(directory_));
    }
  }

  engine::KeyedBackend* backend_ = nullptr;
  std::string name_;
  ValueColumn<Root>* roots_ = nullptr;
  ValueColumn<Directory>* directories_ = nullptr;
  MapColumn<PageId, Page>* pages_ = nullptr;

  // What a view has moved out of the state for the length of modify().
  bool directory_open_ = false;
  std::size_t held_place_ = last_page;
  Directory directory_;
  Page held_;
};

/// A search returns null if it finds nothing. An entry lasts until the next call; its value may be
/// changed, and its key may not.
template <class K, class V, class Head>
class SortedState<K, V, Head>::View {
 public:
  View(SortedState& state, Root& root) : state_(state), root_(root), page_(&root.last) {}

  Head& head() { return root_.head; }
  [[nodiscard]] bool empty() const { return root_.last.empty() && !is_paged(); }

  Entry* first() {
    if (is_paged()) turn_to(0);
    return page_->empty() ? nullptr : page_->data();
  }

  /// The first entry whose key is not less than this one.
  Entry* from(const K& key) { return at_or_after(seek(key)); }
  /// The last entry whose key is less than this one.
  Entry* before(const K& key) { return previous(seek(key)); }

  Entry* find(const K& key) {
    Entry* entry = seek(key);
    return entry != page_end() && entry->key == key ? entry : nullptr;
  }

  Entry* next(Entry* entry) { return at_or_after(entry + 1); }

  Entry* previous(Entry* entry) {
    if (entry != page_->data()) return entry - 1;
    if (!is_paged() || place() == 0) return nullptr;
    turn_to(place() - 1);
    return &page_->back();
  }

  /// The key is absent.
  Entry* insert(const K& key, V value) {
    Entry* following = seek(key);
    if (page_->size() == page_entries) [[unlikely]] {
      split();
      following = seek(key);
    }
    if (following == page_end()) return &page_->emplace_back(Entry{key, std::move(value)});
    return &*page_->insert(position_of(following), Entry{key, std::move(value)});
  }

  void erase(Entry* entry) {
    page_->erase(position_of(entry));
    if (page_->empty() && page_ != &root_.last) [[unlikely]]
      drop_page();
  }

 private:
  [[nodiscard]] bool is_paged() const { return root_.pages_made != 0; }
  Entry* page_end() { return page_->data() + page_->size(); }
  auto position_of(Entry* entry) { return page_->begin() + (entry - page_->data()); }

  /// Of the page in hand in the directory, after which comes the last page.
  std::size_t place() { return std::min(state_.held_place_, state_.directory().size()); }

  [[gnu::noinline]] void turn_to(std::size_t place) {
    const bool is_last = place >= state_.directory().size();
    state_.hold(is_last ? last_page : place);
    page_ = is_last ? &root_.last : &state_.held_;
  }

  /// Turns to the key's page, and returns where in it the key belongs.
  Entry* seek(const K& key) {
    if (is_paged() && (page_ != &root_.last || page_->empty() || key < page_->front().key)) {
      turn_to_key(key);
    }
    Entry* const end = page_end();
    if (page_->empty() || end[-1].key < key) return end;
    if (end[-1].key == key) return end - 1;
    return std::ranges::lower_bound(page_->data(), end - 1, key, {}, &Entry::key);
  }

  [[gnu::noinline]] void turn_to_key(const K& key) {
    const Directory& directory = state_.directory();
    turn_to(std::ranges::lower_bound(directory, key, {}, &PageRef<K>::bound) - directory.begin());
  }

  Entry* at_or_after(Entry* entry) {
    if (entry != page_end()) return entry;
    if (page_ == &root_.last) return nullptr;
    turn_to(place() + 1);
    return page_->empty() ? nullptr : page_->data();
  }

  /// Moves the lower half of the page in hand to a new one.
  [[gnu::noinline]] void split() {
    const auto middle = page_->begin() + (page_entries / 2);
    Page lower(std::make_move_iterator(page_->begin()), std::make_move_iterator(middle));
    page_->erase(page_->begin(), middle);
    const auto at = static_cast<std::ptrdiff_t>(place());
    turn_to(last_page);
    const PageId id = ++root_.pages_made;
    state_.directory_.insert(state_.directory_.begin() + at, PageRef<K>{lower.back().key, id});
    state_.pages_->put(id, std::move(lower));
  }

  [[gnu::noinline]] void drop_page() {
    Directory& directory = state_.directory_;
    const auto dropped = directory.begin() + static_cast<std::ptrdiff_t>(place());
    state_.pages_->remove(dropped->id);
    directory.erase(dropped);
    state_.held_place_ = last_page;
    page_ = &root_.last;
    if (directory.empty()) root_.pages_made = 0;
  }

  SortedState& state_;
  Root& root_;
  Page* page_;
};

}  // namespace freshet::detail
