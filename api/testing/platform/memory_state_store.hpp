#pragma once

#include <memory>

#include "freshet/engine/base/error.hpp"
#include "freshet/engine/state/state_store.hpp"

namespace freshet::testing {

/// State stores without threads or local files. Like RocksDB they checkpoint incrementally.
std::unique_ptr<engine::StateStoreFactory> make_memory_stores();

}  // namespace freshet::testing
