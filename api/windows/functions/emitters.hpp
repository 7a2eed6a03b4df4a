#pragma once

#include <concepts>
#include <optional>
#include <utility>

#include "freshet/api/windows/functions/folds.hpp"
#include "freshet/api/windows/functions/window_functions.hpp"

// An emitter makes a window's output from its contents: all its records, or the result of a fold.
namespace freshet::detail {

template <class Result>
struct ResultEmitter : Hosted<Nothing> {
  using Output = Result;

  ResultEmitter() : Hosted({}) {}

  void emit(WindowRuntime& /*runtime*/, const TimeWindow& /*window*/, Result&& result,
            Collector<Result>& out) {
    out.collect(std::move(result));
  }
  void clear(WindowRuntime& /*runtime*/, const TimeWindow& /*window*/) {}
};

/// `Key` is one type, or none for windows over all records.
template <class F, class Contents, class Out, class W, class... Key>
concept ProcessesWindows =
    requires(F f, WindowContext<W>& context, Contents contents, Collector<Out>& out) {
      requires Rich<F>;
      f.process(std::declval<const Key&>()..., context, contents, out);
    } || std::invocable<F&, const Key&..., WindowContext<W>&, Contents, Collector<Out>&>;

template <class F, class Contents, class Out, class W, class... Key>
concept AppliesToWindows = requires(F f, const W& window, Contents contents, Collector<Out>& out) {
  requires Rich<F>;
  f.apply(std::declval<const Key&>()..., window, contents, out);
} || std::invocable<F&, const Key&..., const W&, Contents, Collector<Out>&>;

/// How a window function is called.
struct CallForm {
  /// Or else with the window.
  bool with_context = true;
  /// Or else with the result of a fold itself.
  bool with_range = true;
};

template <class F, CallForm Form, class In, class Out, class W, class... Key>
class FunctionEmitter : public Hosted<F> {
 public:
  using Output = Out;

  using Hosted<F>::Hosted;

  void emit(WindowRuntime& runtime, const TimeWindow& window, In&& result, Collector<Out>& out) {
    if constexpr (Form.with_range) {
      emit_all(runtime, window, Iterable<In>(result), out);
    } else {
      emit_all(runtime, window, std::move(result), out);
    }
  }

  template <class Contents>
  void emit_all(WindowRuntime& runtime, const TimeWindow& window, Contents&& contents,
                Collector<Out>& out) {
    if constexpr (Form.with_context) {
      WindowContext<W> context(runtime, window);
      call(runtime.key<Key>()..., context, std::forward<Contents>(contents), out);
    } else {
      call(runtime.key<Key>()..., window_as<W>(window), std::forward<Contents>(contents), out);
    }
  }

  void clear([[maybe_unused]] WindowRuntime& runtime, [[maybe_unused]] const TimeWindow& window) {
    if constexpr (std::derived_from<F, ClearableWindowFunction<Out, W>>) {
      WindowContext<W> context(runtime, window);
      this->function_.clear(context);
    }
  }

 private:
  template <class... Arguments>
  void call(Arguments&&... arguments) {
    if constexpr (!Rich<F>) {
      this->function_(std::forward<Arguments>(arguments)...);
    } else if constexpr (Form.with_context) {
      this->function_.process(std::forward<Arguments>(arguments)...);
    } else {
      this->function_.apply(std::forward<Arguments>(arguments)...);
    }
  }
};

/// How to call a function that follows a fold, if it can be called.
template <class F, class In, class Out, class W, class... Key>
consteval std::optional<CallForm> form_of_step() {
  if constexpr (ProcessesWindows<F, const Iterable<In>&, Out, W, Key...>) {
    return CallForm{};
  } else if constexpr (AppliesToWindows<F, const Iterable<In>&, Out, W, Key...>) {
    return CallForm{.with_context = false};
  } else if constexpr (ProcessesWindows<F, In, Out, W, Key...>) {
    return CallForm{.with_range = false};
  } else if constexpr (AppliesToWindows<F, In, Out, W, Key...>) {
    return CallForm{.with_context = false, .with_range = false};
  } else {
    return std::nullopt;
  }
}

}  // namespace freshet::detail
