#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

#include "freshet/api/async/async_wait_operator.hpp"
#include "freshet/api/functions/deduction.hpp"
#include "freshet/api/streams/data_stream.hpp"

namespace freshet {

namespace detail {

/// Specialised for what a coroutine returns, with `adapt<In>(function)`.
template <class Returned>
struct Awaitable {};

template <class Returned, class In, class F>
concept Adapts = requires(F f) { Awaitable<Returned>::template adapt<In>(f); };

template <class In, class Out, class F>
class LambdaAsyncFunction final : public AsyncFunction<In, Out> {
 public:
  explicit LambdaAsyncFunction(F function) : function_(std::move(function)) {}

  void async_invoke(const In& input, const ResultFuture<Out>& result) override {
    std::invoke(function_, input, result);
  }

 private:
  F function_;
};

template <class Out>
Out answered_by(std::type_identity<ResultFuture<Out>>);
template <class Out>
Out answered_by(std::type_identity<const ResultFuture<Out>&>);

/// The Out of the ResultFuture that F takes last.
template <class F>
using Answered = decltype(answered_by(last_parameter(std::function{std::declval<F>()})));

template <class F, class In, class Out>
concept Answers = std::invocable<F&, const In&, const ResultFuture<Out>&>;

/// Turns any of the forms that AsyncDataStream takes into an AsyncFunction.
template <class In, class Given, class F>
auto to_async_function(F f) {
  if constexpr (requires {
                  requires std::derived_from<F, AsyncFunction<In, typename F::Output>>;
                }) {
    return f;
  } else if constexpr (requires(In in) { requires Adapts<decltype(f.async_invoke(in)), In, F>; }) {
    return Awaitable<decltype(f.async_invoke(std::declval<In>()))>::template adapt<In>(
        std::move(f));
  } else if constexpr (requires { requires Adapts<std::invoke_result_t<F&, In>, In, F>; }) {
    return Awaitable<std::invoke_result_t<F&, In>>::template adapt<In>(std::move(f));
  } else if constexpr (requires { requires !std::is_void_v<Given> && Answers<F, In, Given>; }) {
    return LambdaAsyncFunction<In, Given, F>(std::move(f));
  } else if constexpr (requires { requires Answers<F, In, Answered<F>>; }) {
    return LambdaAsyncFunction<In, Answered<F>, F>(std::move(f));
  } else {
    static_assert(false,
                  "AsyncDataStream takes a function (const T&, ResultFuture<Out>), an "
                  "AsyncFunction<T, Out> or, with <freshet/api/async/coroutine.hpp>, a function "
                  "awaitable<Out>(T) or a CoroutineFunction<T, Out>.");
    const auto nothing = [](const In&, const ResultFuture<int>&) {};
    return LambdaAsyncFunction<In, int, decltype(nothing)>(nothing);
  }
}

}  // namespace detail

/// Adds an operator that keeps many requests to another system under way at once. Each result has
/// its record's timestamp. `ordered_wait` emits results in the order of their records, and
/// `unordered_wait` as they come, but never across a watermark.
///
/// `function` is `void(const T&, ResultFuture<Out>)`, an AsyncFunction, or a coroutine (see
/// coroutine.hpp). If its second parameter is `auto`, write `ordered_wait<Out>(...)`.
/// `timeout` runs from a record's first attempt and covers its retries; zero means none.
/// `capacity` is the number of records a subtask may have asked about and not yet emitted.
class AsyncDataStream {
 public:
  static constexpr std::int64_t default_capacity = 100;

  template <class Given = void, class T, class F>
  static auto ordered_wait(const DataStream<T>& stream, F function, Duration timeout,
                           std::int64_t capacity = default_capacity) {
    return add(stream, detail::to_async_function<T, Given>(std::move(function)),
               {.ordered = true, .timeout = timeout, .capacity = capacity});
  }

  template <class Given = void, class T, class F>
  static auto unordered_wait(const DataStream<T>& stream, F function, Duration timeout,
                             std::int64_t capacity = default_capacity) {
    return add(stream, detail::to_async_function<T, Given>(std::move(function)),
               {.ordered = false, .timeout = timeout, .capacity = capacity});
  }

  template <class Out, class T, class F>
  static auto ordered_wait_with_retry(const DataStream<T>& stream, F function, Duration timeout,
                                      std::int64_t capacity, AsyncRetryStrategy<Out> strategy) {
    return add_with_retry(stream, std::move(function), std::move(strategy),
                          {.ordered = true, .timeout = timeout, .capacity = capacity});
  }

  template <class Out, class T, class F>
  static auto unordered_wait_with_retry(const DataStream<T>& stream, F function, Duration timeout,
                                        std::int64_t capacity, AsyncRetryStrategy<Out> strategy) {
    return add_with_retry(stream, std::move(function), std::move(strategy),
                          {.ordered = false, .timeout = timeout, .capacity = capacity});
  }

  template <class Out, class T, class F>
  static auto ordered_wait_with_retry(const DataStream<T>& stream, F function, Duration timeout,
                                      AsyncRetryStrategy<Out> strategy) {
    return ordered_wait_with_retry(stream, std::move(function), timeout, default_capacity,
                                   std::move(strategy));
  }

  template <class Out, class T, class F>
  static auto unordered_wait_with_retry(const DataStream<T>& stream, F function, Duration timeout,
                                        AsyncRetryStrategy<Out> strategy) {
    return unordered_wait_with_retry(stream, std::move(function), timeout, default_capacity,
                                     std::move(strategy));
  }

 private:
  template <class T, class F, class Out = typename F::Output>
  static OperatorStream<Out> add(const DataStream<T>& stream, F function,
                                 detail::AsyncSettings settings,
                                 AsyncRetryStrategy<Out> strategy = {}) {
    static_assert(std::copy_constructible<F>,
                  "A function must be copyable, because each subtask gets its own.");
    settings.retry = std::move(strategy.schedule);
    if (stream.node().key_type) settings.key = stream.node().edges.front().key;
    settings.check(strategy.if_result != nullptr);
    auto make = [settings, function = std::move(function), if_result = strategy.if_result] {
      return std::unique_ptr<engine::Operator>(
          new detail::AsyncWaitOperator<T, Out, F>(settings, function, if_result));
    };
    // Only the head of a chain is polled, and can refuse input without blocking its task.
    return detail::add_typed<Out>(
        {.name = "AsyncWait", .chaining = engine::Chaining::starts_chain, .make = std::move(make)},
        {&stream.node()}, false);
  }

  template <class T, class F, class Out>
  static OperatorStream<Out> add_with_retry(const DataStream<T>& stream, F function,
                                            AsyncRetryStrategy<Out> strategy,
                                            detail::AsyncSettings settings) {
    auto adapted = detail::to_async_function<T, Out>(std::move(function));
    static_assert(std::same_as<typename decltype(adapted)::Output, Out>,
                  "The retry strategy must be built for the type of the function's results.");
    return add(stream, std::move(adapted), std::move(settings), std::move(strategy));
  }
};

}  // namespace freshet
