#pragma once

#include <memory>

namespace freshet::testing {

/// A completed checkpoint with all its files. It never changes, is cheap to copy, and may outlive
/// the Harness that took it.
class Snapshot {
 private:
  friend class TestJob;
  struct Content;

  std::shared_ptr<const Content> content_;
};

}  // namespace freshet::testing
