#include "freshet/engine/state/element_rows.hpp"

#include <algorithm>
#include <array>

#include "freshet/engine/state/backing_store.hpp"

namespace freshet::engine {

std::optional<std::string> ElementRows::get(std::string_view element) const {
  return std::move(store_.reader().get(std::array{row(element)}).front());
}

bool ElementRows::scan(std::string_view first,
                       const std::function<bool(std::string_view, std::string_view)>& visit) const {
  const std::string end = prefix_end(prefix_);
  // Pages start small, as many scans stop early.
  constexpr std::size_t largest_page = 1024;
  std::size_t page_rows = 64;
  for (std::string from = row(first);; page_rows = std::min(4 * page_rows, largest_page)) {
    const StateStore::Page page = store_.reader().scan(from, end, page_rows);
    for (const auto& [key, value] : page.rows) {
      if (!visit(std::string_view(key).substr(prefix_.size()), value)) return false;
    }
    if (!page.more) return true;
    from = page.rows.back().key + '\0';
  }
}

void ElementRows::put(std::string_view element, std::string_view value) const {
  store_.write({.key = row(element), .value = value});
}

void ElementRows::erase(std::string_view element) const { store_.write({.key = row(element)}); }

void ElementRows::erase_all() const { store_.erase_prefix(prefix_); }

std::string ElementRows::row(std::string_view element) const {
  return std::string(prefix_).append(element);
}

}  // namespace freshet::engine
