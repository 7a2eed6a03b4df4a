#include "freshet/api/broadcast/broadcast_states.hpp"

#include <format>
#include <set>
#include <utility>

#include "freshet/engine/base/error.hpp"

namespace freshet::detail {

void check_distinct(std::span<const BroadcastDeclaration> declarations) {
  std::set<std::uint64_t> ids;
  for (const BroadcastDeclaration& declaration : declarations) {
    if (!ids.insert(declaration.id).second) {
      throw Error(std::format("broadcast() was given the state '{}' twice", declaration.name));
    }
  }
}

void BroadcastStates::declare(std::span<const BroadcastDeclaration> declarations,
                              engine::OperatorStateStore& store) {
  for (const BroadcastDeclaration& declaration : declarations) {
    auto table = declaration.make(declaration.name);
    states_.push_back({.id = declaration.id, .table = table.get()});
    store.declare(declaration.name, std::move(table), engine::Redistribution::broadcast);
  }
}

void BroadcastStates::throw_undeclared(std::string_view name) {
  throw Error(
      std::format("there is no broadcast state '{}': give its descriptor to broadcast()", name));
}

}  // namespace freshet::detail
