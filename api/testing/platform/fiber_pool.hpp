#pragma once

#include <memory>
#include <vector>

#include "freshet/engine/exec/platform.hpp"

namespace freshet::testing {

/// A pool whose threads are fibers, each on an executor of its own. It grows as needed.
class FiberPool {
 public:
  explicit FiberPool(Platform& platform);
  FiberPool(const FiberPool&) = delete;
  FiberPool& operator=(const FiberPool&) = delete;
  ~FiberPool();

  void run(Callback work);
  /// Waits for all work and ends the fibers, so call it on another fiber.
  void stop();

 private:
  class Member;

  Platform& platform_;
  std::vector<std::unique_ptr<Member>> members_;
};

}  // namespace freshet::testing
