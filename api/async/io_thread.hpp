#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <exception>
#include <map>
#include <thread>
#include <tuple>
#include <utility>

#include <boost/asio/awaitable.hpp>
#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/cancellation_signal.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>

#include "freshet/api/services.hpp"

namespace freshet {

/// An Asio event loop on a thread of its own, which runs coroutines for a task. Sockets are
/// outside what a Platform simulates, so the thread is a real one even in a test harness.
///
/// Its owner calls stop(), then destroys what uses executor(), and then destroys this.
class IoThread {
 public:
  using Id = std::uint64_t;

  IoThread() = default;
  IoThread(const IoThread&) = delete;
  IoThread& operator=(const IoThread&) = delete;
  ~IoThread() { stop(); }

  [[nodiscard]] boost::asio::any_io_executor executor() { return context_.get_executor(); }

  /// Nothing runs before this.
  void start() {
    thread_ = std::jthread([this] { run(); });
  }

  /// Runs the coroutine that `make()` returns and then, unless it was cancelled, calls
  /// `done(std::exception_ptr)`. Both are called on the thread. `id` is for cancel().
  void spawn(Id id, auto make, auto done) {
    post([this, id, make = std::move(make), done = std::move(done)]() mutable {
      if (stopping_) return;
      const auto entry = running_.emplace(std::piecewise_construct, std::tuple(id), std::tuple());
      auto finish = [this, entry, done = std::move(done)](const std::exception_ptr& error) mutable {
        if (!entry->second.cancelled) done(error);
        entry->second.cancelled = true;
        // Asio still refers to the signal.
        post([this, entry] { running_.erase(entry); });
      };
      boost::asio::co_spawn(
          context_, std::move(make),
          boost::asio::bind_cancellation_slot(entry->second.signal.slot(), std::move(finish)));
    });
  }

  /// Makes what the coroutine awaits, now or next, throw `operation_aborted`.
  void cancel(Id id) {
    post([this, id] {
      for (auto [entry, end] = running_.equal_range(id); entry != end; ++entry) {
        entry->second.cancel();
      }
    });
  }

  void post(auto handler) { boost::asio::post(context_, std::move(handler)); }

  /// Throws the first exception that escaped from a handler, if any has.
  void check() const {
    if (broken_) std::rethrow_exception(escaped_);
  }

  /// Cancels all coroutines and waits for them. Those that take over a second are destroyed where
  /// they wait. On a fiber, only that fiber waits.
  void stop() {
    if (!thread_.joinable()) return;
    post([this] { stopping_ = true; });
    offload([this] {
      thread_.join();
      context_.shutdown();
    });
  }

 private:
  struct Context : boost::asio::io_context {
    using io_context::shutdown;
  };

  struct Running {
    void cancel() {
      if (!std::exchange(cancelled, true)) signal.emit(boost::asio::cancellation_type::terminal);
    }

    boost::asio::cancellation_signal signal;
    bool cancelled = false;
  };

  void run() {
    const auto keep_running = boost::asio::make_work_guard(context_);
    while (!stopping_) guarded([this] { context_.run_one(); });

    for (auto& [id, running] : running_) running.cancel();
    const SteadyTime deadline = system_platform().now() + std::chrono::seconds(1);
    while (!running_.empty() && system_platform().now() < deadline) {
      guarded([&] { context_.run_one_until(deadline); });
    }
  }

  void guarded(auto code) {
    try {
      code();
    } catch (...) {
      if (!broken_) escaped_ = std::current_exception();
      broken_ = true;
    }
  }

  /// Outlives the coroutines that the context destroys.
  std::multimap<Id, Running> running_;
  bool stopping_ = false;
  Context context_;
  std::exception_ptr escaped_;
  std::atomic<bool> broken_ = false;
  std::jthread thread_;
};

}  // namespace freshet
