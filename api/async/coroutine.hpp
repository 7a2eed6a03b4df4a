#pragma once

// Lets AsyncDataStream take Asio coroutines: a function `boost::asio::awaitable<Out>(In)`, or a
// CoroutineFunction. Asio is slow to compile, so <freshet/freshet.hpp> leaves this out.

#include <concepts>
#include <exception>
#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

#include <boost/asio/use_awaitable.hpp>  // IWYU pragma: export

#include "freshet/api/async/async.hpp"
#include "freshet/api/async/io_thread.hpp"

namespace freshet {

/// An async function whose requests are coroutines. Each subtask has one I/O thread, on which its
/// async_invoke() and timeout() run; open() comes before that thread starts and close() after it
/// has ended. So members need no lock, though other requests run wherever one awaits.
template <class In, class Out>
class CoroutineFunction {
 public:
  using Output = Out;

  virtual ~CoroutineFunction() = default;

  /// The place to make sockets and clients, on `executor`. The context is for this call only.
  virtual void open(RuntimeContext& /*context*/, const boost::asio::any_io_executor& /*executor*/) {
  }

  /// Must not block. What it throws fails the job's attempt, unless a retry strategy takes it.
  /// When its time is up or the job stops, what it awaits throws `operation_aborted`.
  virtual boost::asio::awaitable<Out> async_invoke(In input) = 0;

  /// Comes just before the coroutine is cancelled. Unless it completes the future at once, the
  /// request fails.
  virtual void timeout(const In& /*input*/, const ResultFuture<Out>& result) {
    result.complete_exceptionally(detail::timeout_error());
  }

  /// Comes when the job has finished, and not when it fails or is cancelled.
  virtual void close() {}
};

namespace detail {

template <class In, class Out, class F>
class LambdaCoroutine final : public CoroutineFunction<In, Out> {
 public:
  explicit LambdaCoroutine(F function) : function_(std::move(function)) {}

  /// A coroutine itself, so that `input` outlives a function that takes it by reference.
  boost::asio::awaitable<Out> async_invoke(In input) override {
    co_return co_await std::invoke(function_, std::move(input));
  }

 private:
  F function_;
};

/// Runs a CoroutineFunction as an AsyncFunction.
template <class In, class Out, class F>
class CoroutineRunner final : public AsyncFunction<In, Out> {
 public:
  explicit CoroutineRunner(F function) : prototype_(std::move(function)) {}

  void open(RuntimeContext& context) override {
    subtask_ = std::make_shared<Subtask>(prototype_);
    subtask_->function().open(context, subtask_->io.executor());
    subtask_->io.start();
  }

  void async_invoke(const In& input, const ResultFuture<Out>& result) override {
    subtask_->io.check();
    auto make = [&function = subtask_->function(), input = In(input), result]() mutable {
      return serve(function, std::move(input), std::move(result));
    };
    const auto done = [result](const std::exception_ptr& error) {
      if (error) result.complete_exceptionally(error);
    };
    subtask_->io.spawn(result.request_id(), std::move(make), done);
  }

  void timeout(const In& input, const ResultFuture<Out>& result) override {
    subtask_->io.check();
    // In this order, the fallback is ahead of whatever the cancelled coroutine makes of its fate.
    subtask_->io.post([&function = subtask_->function(), input, result] {
      try {
        function.timeout(input, result);
      } catch (...) {
        result.complete_exceptionally(std::current_exception());
      }
      result.complete_exceptionally(timeout_error());
    });
    subtask_->io.cancel(result.request_id());
  }

  void close() override {
    subtask_->io.stop();
    subtask_->io.check();
    subtask_->function().close();
  }

 private:
  using Function = CoroutineFunction<In, Out>;

  struct Subtask {
    explicit Subtask(F function) : copy(std::move(function)) {}
    Subtask(const Subtask&) = delete;
    Subtask& operator=(const Subtask&) = delete;
    ~Subtask() { io.stop(); }

    Function& function() { return copy; }

    IoThread io;
    F copy;
  };

  static boost::asio::awaitable<void> serve(Function& function, In input,
                                            ResultFuture<Out> result) {
    result.complete(co_await function.async_invoke(std::move(input)));
  }

  F prototype_;
  /// Made by open(), which comes after the last copy of this object.
  std::shared_ptr<Subtask> subtask_;
};

template <class Out>
struct Awaitable<boost::asio::awaitable<Out>> {
  static_assert(!std::is_void_v<Out>, "An async coroutine must co_return the new record.");

  template <class In, class F>
  static auto adapt(F function) {
    if constexpr (std::derived_from<F, CoroutineFunction<In, Out>>) {
      return CoroutineRunner<In, Out, F>(std::move(function));
    } else {
      using Wrapped = LambdaCoroutine<In, Out, F>;
      return CoroutineRunner<In, Out, Wrapped>(Wrapped(std::move(function)));
    }
  }
};

}  // namespace detail
}  // namespace freshet
