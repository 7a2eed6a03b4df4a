#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include "freshet/api/operators/function_host.hpp"  // IWYU pragma: export

namespace freshet::detail {

/// What an operator does with each record of one input. `call` takes the user's function, the
/// record, the context and the collector.
template <class In, class Call>
struct Step {
  using Input = In;
  Call call;
};

template <class In, class Call>
Step<In, Call> step(Call call) {
  return {call};
}

/// Runs a user's function, which it inlines into the loop over each batch.
template <class Out, class Context, class Function, class... Steps>
class FunctionOperator final : public FunctionHost<Out, Function> {
 public:
  explicit FunctionOperator(Function function, Steps... steps)
      : FunctionHost<Out, Function>(std::move(function)), steps_(steps...) {}

  void open() override {
    context_ = Context(this->context());
    this->open_function(context_);
  }

  void process(std::size_t input, engine::Batch& batch) override {
    if (input == 0) {
      process_input<0>(batch);
    } else if constexpr (sizeof...(Steps) > 1) {
      process_input<1>(batch);
    }
  }

  void on_timer(Timestamp time, TimeDomain /*domain*/) override {
    this->pass_timer(time, context_);
  }

 private:
  template <std::size_t Input>
  void process_input(engine::Batch& batch) {
    auto& step = std::get<Input>(steps_);
    using In = typename std::remove_reference_t<decltype(step)>::Input;
    const auto visit = [&](In& row) {
      step.call(this->function(), std::move(row), context_, this->out());
    };
    this->for_each(static_cast<Records<In>&>(batch), visit, Input);
  }

  std::tuple<Steps...> steps_;
  Context context_;
};

/// Stands for the timer lambda where none was given.
struct NoTimers {};

/// The lambdas of one operator, in place of a class.
template <class First, class Second = Nothing, class OnTimer = NoTimers>
struct Lambdas {
  First first;
  Second second;
  OnTimer on_timer;
};

}  // namespace freshet::detail
