#include "freshet/engine/state/state_store.hpp"

#include "freshet/engine/exec/fiber.hpp"

namespace freshet::engine {

void scan_pages(StateStore& store, std::string from, const std::string& to,
                const std::function<void(std::span<const StateStore::Row>)>& visit) {
  constexpr std::size_t page_rows = 1024;
  while (true) {
    const StateStore::Page page = store.scan(from, to, page_rows);
    visit(page.rows);
    if (!page.more) return;
    from = page.rows.back().key + '\0';
  }
}

void scan_politely(StateStore& store, const std::string& from, const std::string& to,
                   const std::function<void(std::span<const StateStore::Row>)>& visit) {
  scan_pages(store, from, to, [&](auto page) {
    visit(page);
    if (this_fiber::executor() != nullptr) this_fiber::yield();
  });
}

std::string prefix_end(std::string prefix) {
  while (prefix.back() == '\xff') prefix.pop_back();
  prefix.back() = static_cast<char>(static_cast<unsigned char>(prefix.back()) + 1);
  return prefix;
}

}  // namespace freshet::engine
