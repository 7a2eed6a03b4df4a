#pragma once

#include <algorithm>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_all.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "freshet/api/testing/harness.hpp"

namespace freshet::test {

using Catch::Matchers::ContainsSubstring;
using testing::at;
using testing::Harness;
using testing::Timed;
using namespace std::chrono_literals;

struct Event {
  int key = 0;
  int id = 0;
  std::string padding;

  auto operator<=>(const Event&) const = default;
};

class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  /// Both ends are included.
  int between(int low, int high) { return std::uniform_int_distribution(low, high)(engine_); }
  bool one_in(int chances) { return between(1, chances) == 1; }

 private:
  std::mt19937_64 engine_;
};

template <class T>
std::vector<T> sorted(std::vector<T> values) {
  std::ranges::sort(values);
  return values;
}

/// Restores a snapshot at any parallelism, after `doomed()` has done work that the crash loses.
inline void crash_and_restore(Harness& job, Random& random, const auto& doomed) {
  const auto snapshot = job.snapshot();
  doomed();
  job.restore(snapshot, random.between(1, 3));
}

}  // namespace freshet::test
