#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <utility>
#include <variant>

#include "freshet/engine/exec/signal.hpp"
#include "freshet/engine/task/operator.hpp"

namespace freshet::testing {

/// What a test has given to an input, on its way to the operator that emits it. It outlives that
/// operator, which a restore replaces.
class Feed {
 public:
  enum class Mark : std::uint8_t { idle, caught_up, end };
  /// Records, a watermark or a mark.
  using Step = std::variant<std::unique_ptr<engine::Batch>, Timestamp, Mark>;

  explicit Feed(std::string name) : name_(std::move(name)) {}

  /// Throws Error if the input has ended.
  void add(Step step);
  [[nodiscard]] bool empty() const { return steps_.empty(); }

  /// For a restore: drops the steps that the operator before did not get to.
  void reset();
  std::unique_ptr<engine::Operator> make_operator();

 private:
  class Emitter;

  std::string name_;
  std::deque<Step> steps_;
  bool ended_ = false;
  Signal wake_;
};

}  // namespace freshet::testing
