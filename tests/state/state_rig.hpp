#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "freshet/api/testing/platform/memory_state_store.hpp"
#include "freshet/engine/checkpoint/snapshot.pb.h"
#include "freshet/engine/state/keyed_backend.hpp"
#include "freshet/engine/state/rocks_store.hpp"
#include "tests/support/paths.hpp"

namespace freshet::test {

enum class Store : std::uint8_t { memory, rocks };

/// Budgets in which nothing, and everything, stays in memory between batches.
inline constexpr std::size_t no_memory = 1024;
inline constexpr std::size_t ample_memory = std::size_t{1} << 30;

/// What keyed backends need around them.
struct StateRig {
  explicit StateRig(Store store = Store::memory, std::size_t memory_bytes = ample_memory)
      : stores(store == Store::rocks ? engine::make_rocks_stores(dir / "local", 8 << 20)
                                     : testing::make_memory_stores()),
        memory(memory_bytes) {}

  /// Makes a backend, which is restored if there are snapshots.
  std::unique_ptr<engine::KeyedBackend> start(const std::vector<proto::KeyedSnapshot>& from = {},
                                              std::uint32_t subtask = 0,
                                              std::uint32_t parallelism = 1) {
    auto backend = std::make_unique<engine::KeyedBackend>(
        engine::KeyedBackendSetup{.platform = system_platform(),
                                  .stores = *stores,
                                  .checkpoints = *storage,
                                  .memory = memory,
                                  .wake = wake,
                                  .operator_name = "counter",
                                  .key_type = "text",
                                  .subtask = subtask,
                                  .parallelism = parallelism});
    if (!from.empty()) restore(*backend, from);
    return backend;
  }

  static void restore(engine::KeyedBackend& backend,
                      const std::vector<proto::KeyedSnapshot>& from) {
    std::vector<const proto::KeyedSnapshot*> pointers;
    pointers.reserve(from.size());
    for (const auto& snapshot : from) pointers.push_back(&snapshot);
    backend.restore(pointers);
  }

  proto::KeyedSnapshot finish_snapshot(engine::KeyedBackend& backend) const {
    while (backend.work_on_snapshot()) {
    }
    proto::KeyedSnapshot snapshot;
    while (!backend.take_snapshot(snapshot)) wake.wait();
    return snapshot;
  }

  proto::KeyedSnapshot snapshot(engine::KeyedBackend& backend) const {
    backend.release();
    backend.begin_snapshot();
    return finish_snapshot(backend);
  }

  TempDir dir;
  std::shared_ptr<Storage> storage = system_platform().open_storage(dir / "checkpoints");
  std::unique_ptr<engine::StateStoreFactory> stores;
  MemoryBudget memory;
  Signal wake;
};

/// Ends the last batch, and starts one with a single key.
inline void select_key(engine::KeyedBackend& backend, std::string_view key) {
  backend.release();
  engine::KeyColumn keys;
  keys.push_back(key);
  keys.seal();
  backend.select(backend.resolve(keys).front());
}

/// Calls `function(number)` with each of the keys below `count` selected, in batches.
template <class Function>
void for_keys(engine::KeyedBackend& backend, int count, Function function) {
  constexpr int batch = 500;
  for (int first = 0; first < count; first += batch) {
    engine::KeyColumn keys;
    for (int key = first; key < std::min(first + batch, count); ++key) {
      keys.push_back(std::to_string(key).append(key % 7 == 0 ? 30 : 0, '.'));
    }
    keys.seal();
    for (int key = first; const engine::Slot slot : backend.resolve(keys)) {
      backend.select(slot);
      function(key++);
    }
    backend.release();
  }
}

}  // namespace freshet::test
