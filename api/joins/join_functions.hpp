#pragma once

#include "freshet/api/functions/functions.hpp"

namespace freshet {

/// What an interval join's function knows of the pair in hand. Its timestamp() is the later of the
/// two, which is also that of the results.
class JoinContext : public ProcessContext {
 public:
  JoinContext() = default;
  JoinContext(const ProcessContext& context, Timestamp left, Timestamp right)
      : ProcessContext(context), left_(left), right_(right) {}

  [[nodiscard]] Timestamp left_timestamp() const { return left_; }
  [[nodiscard]] Timestamp right_timestamp() const { return right_; }

 private:
  /// The timers belong to the join.
  using ProcessContext::timer_service;

  Timestamp left_ = no_timestamp;
  Timestamp right_ = no_timestamp;
};

/// Gets each pair of an interval join.
template <class Left, class Right, class Out>
class ProcessJoinFunction : public RichFunction {
 public:
  using Output = Out;
  using Context = JoinContext;
  virtual void process_element(const Left& left, const Right& right, Context& context,
                               Collector<Out>& out) = 0;
};

}  // namespace freshet
