#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <typeinfo>
#include <vector>

#include "freshet/api/broadcast/broadcast_state.hpp"

namespace freshet::detail {

/// A MapStateDescriptor without its types.
struct BroadcastDeclaration {
  template <class K, class V>
  explicit BroadcastDeclaration(const MapStateDescriptor<K, V>& descriptor)
      : name(descriptor.name()),
        id(descriptor.id()),
        make([](std::string_view state) -> std::unique_ptr<engine::OperatorList> {
          return std::make_unique<BroadcastTable<K, V>>(state);
        }) {}

  std::string name;
  std::uint64_t id;
  std::unique_ptr<engine::OperatorList> (*make)(std::string_view name);
};

/// Throws Error if two of them have the same name.
void check_distinct(std::span<const BroadcastDeclaration> declarations);

/// The broadcast states of one subtask.
class BroadcastStates {
 public:
  /// Adds them to the store, which restores and owns them.
  void declare(std::span<const BroadcastDeclaration> declarations,
               engine::OperatorStateStore& store);

  /// Throws Error unless it was declared, and with these types.
  template <class K, class V>
  [[nodiscard]] BroadcastTable<K, V>& find(const MapStateDescriptor<K, V>& descriptor) const {
    for (const auto& [id, table] : states_) {
      if (id != descriptor.id()) continue;
      if (typeid(*table) != typeid(BroadcastTable<K, V>)) throw_redeclared(descriptor.name());
      return static_cast<BroadcastTable<K, V>&>(*table);
    }
    throw_undeclared(descriptor.name());
  }

 private:
  struct State {
    std::uint64_t id;
    engine::OperatorList* table;
  };

  [[noreturn]] static void throw_undeclared(std::string_view name);

  std::vector<State> states_;
};

}  // namespace freshet::detail
