#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>

#include "freshet/api/windows/state/sorted_state.hpp"
#include "freshet/api/windows/window.hpp"

namespace freshet::detail {

/// The state that triggers and functions keep for the windows of the key in hand. It is untyped
/// and in order of window, so that a window's state can be removed without being declared.
class WindowStore {
 public:
  struct Address {
    TimeWindow window;
    /// A letter for the kind of state, and then its name.
    std::string state;
    /// Tells apart the elements of a list or map.
    std::string element;

    auto operator<=>(const Address&) const = default;
  };

  struct Encoded {
    /// The descriptor of the type.
    std::string type;
    std::string bytes;
  };

  using Entries = SortedState<Address, Encoded>;
  using Entry = Entries::Entry;

  WindowStore() = default;
  /// Unless state may outlast the firing that writes it, it costs nothing until it is used.
  WindowStore(engine::KeyedBackend& backend, bool outlasts_firings);

  /// The first element of the address's state, from that address on.
  std::optional<Entry> first_from(const Address& address);
  void put(const Address& address, Encoded value);
  /// Adds an element after all others of the address's state.
  void append(Address address, Encoded value);
  void erase(const Address& address);
  void clear_state(const Address& address);
  void clear_window(const TimeWindow& window) {
    if (entries_ && !entries_->is_empty()) erase_while({.window = window}, /*same_state=*/false);
  }

 private:
  Entries& entries();
  void erase_while(const Address& from, bool same_state);

  engine::KeyedBackend* backend_ = nullptr;
  std::optional<Entries> entries_;
};

}  // namespace freshet::detail
