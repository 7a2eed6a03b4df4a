#pragma once

#include <cstdint>

namespace freshet::detail {

/// Where a window's contents are: a chain of chunks or, under `first`, an accumulator.
struct Pane {
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  std::uint64_t records = 0;
  /// At least the size of the last chunk.
  std::uint64_t last_bytes = 0;
};

}  // namespace freshet::detail
