#pragma once

#include <memory>

#include "freshet/engine/task/operator.hpp"

namespace freshet::testing {

/// What has reached an output. It outlives the operator that fills it, which a restore replaces.
struct Tap {
  std::unique_ptr<engine::Operator> make_operator();

  std::unique_ptr<engine::Batch> records;
  engine::Progress progress{};
};

}  // namespace freshet::testing
