#pragma once

#include <cstdint>
#include <deque>
#include <string>

#include <boost/scope/defer.hpp>

#include "freshet/engine/exchange/exchange_writer.hpp"
#include "freshet/engine/exec/fiber.hpp"
#include "freshet/engine/task/task_host.hpp"

namespace freshet::engine {

/// What the operators of one task share.
struct TaskContext {
  /// Runs code that may be a user's, under a label that names it if it throws or crashes.
  ///
  /// A failure is reported where it arises and unwinds as Interrupted. So a function upstream that
  /// catches exceptions around collect() cannot hide the loss of a batch.
  template <class Code>
  void guarded(const std::string& label, Code code) {
    const char* const outer = this_fiber::exchange_activity(label.c_str());
    BOOST_SCOPE_DEFER[&] { this_fiber::exchange_activity(outer); };
    try {
      if (!failed) code();
    } catch (const Interrupted&) {
      failed = true;
    } catch (...) {
      const Error error = to_error(std::current_exception());
      if (!failed) host.fail(Error(label + " failed: " + error.what(), error.kind()));
      failed = true;
    }
    if (failed) throw Interrupted{};
  }

  void flush_writers() {
    for (ExchangeWriter& writer : writers) writer.flush();
  }

  TaskHost& host;
  std::uint32_t subtask = 0;
  /// Notified whenever the task may have something to do.
  Signal wake;
  /// One for each edge that leaves the chain.
  std::deque<ExchangeWriter> writers;
  TimeSheet time{host.job().platform};
  /// The earliest time at which an operator wants another step. Each step starts it afresh.
  SteadyTime wake_by = SteadyTime::max();
  bool failed = false;
};

}  // namespace freshet::engine
