#include "freshet/api/windows/state/window_store.hpp"

#include <bit>
#include <utility>

namespace freshet::detail {
namespace {

bool in_state(const WindowStore::Entry* entry, const WindowStore::Address& address) {
  return entry != nullptr && entry->key.window == address.window &&
         entry->key.state == address.state;
}

}  // namespace

WindowStore::WindowStore(engine::KeyedBackend& backend, bool outlasts_firings)
    : backend_(&backend) {
  if (outlasts_firings) entries();
}

WindowStore::Entries& WindowStore::entries() {
  return entries_ ? *entries_ : entries_.emplace(*backend_, "freshet.window-state");
}

std::optional<WindowStore::Entry> WindowStore::first_from(const Address& address) {
  std::optional<Entry> found;
  if (entries().is_empty()) return found;
  entries().modify([&](Entries::View& view) {
    if (const Entry* entry = view.from(address); in_state(entry, address)) found = *entry;
  });
  return found;
}

void WindowStore::put(const Address& address, Encoded value) {
  entries().modify([&](Entries::View& view) {
    if (Entry* entry = view.find(address)) {
      entry->value = std::move(value);
    } else {
      view.insert(address, std::move(value));
    }
  });
}

void WindowStore::append(Address address, Encoded value) {
  entries().modify([&](Entries::View& view) {
    // Big-endian numbers sort as they count.
    address.element = to_bytes(~std::uint64_t{0});
    const Entry* last = view.before(address);
    const std::uint64_t number =
        in_state(last, address) ? std::byteswap(from_bytes<std::uint64_t>(last->key.element)) : 0;
    address.element = to_bytes(std::byteswap(number + 1));
    view.insert(address, std::move(value));
  });
}

void WindowStore::erase(const Address& address) {
  entries().modify([&](Entries::View& view) {
    if (Entry* entry = view.find(address)) view.erase(entry);
  });
}

void WindowStore::clear_state(const Address& address) {
  erase_while({.window = address.window, .state = address.state}, /*same_state=*/true);
}

void WindowStore::erase_while(const Address& from, bool same_state) {
  entries().modify([&](Entries::View& view) {
    while (Entry* entry = view.from(from)) {
      if (same_state ? !in_state(entry, from) : entry->key.window != from.window) break;
      view.erase(entry);
    }
  });
}

}  // namespace freshet::detail
