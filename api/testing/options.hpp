#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "freshet/engine/config/config.hpp"

namespace freshet::testing {

struct HarnessOptions {
  /// Of the operators that do not set their own.
  std::int64_t parallelism = 1;
  /// Whether keyed state leaves the cache at every chance, as it would if it outgrew memory.
  bool spill = false;
  /// Whether keyed state lies on RocksDB in a temporary folder, and not on a map in memory.
  bool rocksdb = false;
  /// Decides how tasks interleave, and every random number that the job draws.
  std::uint64_t seed = 0;
  /// How much real time to wait for other threads before throwing.
  Duration patience = std::chrono::seconds(10);
  Config config{};
  /// The job's own command-line arguments.
  std::vector<std::string> arguments{};
};

}  // namespace freshet::testing
