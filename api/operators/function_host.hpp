#pragma once

#include <utility>

#include "freshet/api/operators/hosted.hpp"  // IWYU pragma: export
#include "freshet/api/operators/stream_operator.hpp"

namespace freshet::detail {

/// An operator that owns a user's function and, if that is a class, takes it through its life.
template <class Out, class Function>
class FunctionHost : public StreamOperator<Out> {
 public:
  explicit FunctionHost(Function function) : hosted_(std::move(function)) {}

  void snapshot(CheckpointId id) override { hosted_.snapshot_state(id); }
  void on_checkpoint_complete(CheckpointId id) override { hosted_.notify_checkpoint_complete(id); }
  void close() override { hosted_.close(); }

 protected:
  [[nodiscard]] Sealed<Function>& function() { return hosted_.function(); }
  void open_function(RuntimeContext& context) { hosted_.open(context); }

  /// Hands the timer in hand to the function.
  template <class Context>
  void pass_timer([[maybe_unused]] Timestamp time, [[maybe_unused]] Context& context) {
    if constexpr (requires { function().on_timer(time, context, this->out()); }) {
      function().on_timer(time, context, this->out());
    } else {
      throw Error("a timer fired, but the function has no public on_timer()");
    }
  }

 private:
  Hosted<Function> hosted_;
};

}  // namespace freshet::detail
