#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include "freshet/api/functions/functions.hpp"
#include "freshet/api/operators/stream_operator.hpp"

namespace freshet::detail {

template <class F>
concept Rich = std::derived_from<F, RichFunction>;

/// Tells the compiler that no class derives from F, so that its virtual methods are inlined.
template <class F>
struct Final final : F {
  explicit Final(F function) : F(std::move(function)) {}
};

template <class F>
using Sealed = std::conditional_t<Rich<F> && !std::is_final_v<F>, Final<F>, F>;

/// An operator that owns a user's function and, if that is a class, takes it through its life.
template <class Out, class Function>
class FunctionHost : public StreamOperator<Out> {
  static_assert(std::copy_constructible<Function>,
                "A function must be copyable, because each subtask gets its own.");

 public:
  explicit FunctionHost(Function function) : function_(std::move(function)) {}

  void snapshot([[maybe_unused]] CheckpointId id) override {
    if constexpr (Rich<Function>) function_.snapshot_state(id);
  }

  void close() override {
    if constexpr (Rich<Function>) function_.close();
  }

 protected:
  [[nodiscard]] Sealed<Function>& function() { return function_; }

  void open_function([[maybe_unused]] RuntimeContext& context) {
    if constexpr (Rich<Function>) function_.open(context);
  }

  /// Hands the timer in hand to the function.
  template <class Context>
  void pass_timer([[maybe_unused]] Timestamp time, [[maybe_unused]] Context& context) {
    if constexpr (requires { function_.on_timer(time, context, this->out()); }) {
      function_.on_timer(time, context, this->out());
    } else {
      throw Error("a timer fired, but the function has no public on_timer()");
    }
  }

 private:
  Sealed<Function> function_;
};

}  // namespace freshet::detail
