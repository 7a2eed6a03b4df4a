#pragma once

#include <concepts>
#include <cstdint>
#include <exception>
#include <initializer_list>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <boost/container/small_vector.hpp>

#include "freshet/api/async/mailbox.hpp"
#include "freshet/api/functions/functions.hpp"

namespace freshet {

namespace detail {

template <class In, class Out, class Function>
class AsyncWaitOperator;

enum class NoResult : std::uint8_t {};

template <class Out>
struct Results final : Outcome {
  [[nodiscard]] std::span<const Out> span() const { return {values.data(), values.size()}; }

  boost::container::small_vector<Out, 1> values;
};

/// `error`, or an Error in place of a null one.
std::exception_ptr non_null(std::exception_ptr error);
/// What a request fails with if its function has no timeout() of its own.
std::exception_ptr timeout_error();

}  // namespace detail

/// Takes the answer to one record. Copy it into whatever will have that answer. Its methods may
/// be called from any thread and at any time, even after the job has ended. The first call counts,
/// and the others are ignored.
template <class Out>
class ResultFuture {
 public:
  ResultFuture(std::shared_ptr<detail::AnswerMailbox> mailbox, detail::Ticket ticket)
      : mailbox_(std::move(mailbox)), ticket_(ticket) {}

  void complete(Out result) const {
    answer([&](auto& results) { results.values.push_back(std::move(result)); });
  }

  /// `complete({})` reads as no result, and would give a default one.
  void complete(std::initializer_list<detail::NoResult> /*none*/) const {
    static_assert(false,
                  "For no result write complete_all({}), and for a default one complete(Out{}).");
  }

  /// Any number of results, which are emitted together. None drops the record.
  void complete_all(std::vector<Out> all) const {
    answer([&](auto& results) {
      for (auto&& result : all) results.values.emplace_back(std::move(result));
    });
  }

  /// Fails the attempt of the job, unless a retry strategy takes the error.
  void complete_exceptionally(std::exception_ptr error) const {
    answer([&](auto& results) { results.error = detail::non_null(std::move(error)); });
  }
  void complete_exceptionally(const std::derived_from<std::exception> auto& error) const {
    complete_exceptionally(std::make_exception_ptr(error));
  }

  /// The same for all attempts at a record and for its timeout(), and for no other record of the
  /// subtask until it restarts. With it, timeout() can find the call that it should cancel.
  [[nodiscard]] std::uint64_t request_id() const { return ticket_.request; }

 private:
  template <class, class, class>
  friend class detail::AsyncWaitOperator;

  void answer(auto fill) const {
    if (detail::Outcome* place = mailbox_->claim(ticket_)) {
      fill(static_cast<detail::Results<Out>&>(*place));
      return;
    }
    auto results = std::make_unique<detail::Results<Out>>();
    fill(*results);
    mailbox_->post({.ticket = ticket_, .outcome = std::move(results)});
  }

  std::shared_ptr<detail::AnswerMailbox> mailbox_;
  detail::Ticket ticket_;
};

/// Asks something outside the job about each record, without waiting for it. The engine calls
/// these methods one at a time on the task. Their arguments last only for the call.
template <class In, class Out>
class AsyncFunction : public RichFunction {
 public:
  using Output = Out;

  /// Starts a request, and must not block. It comes again for the same record in a retry, and
  /// after a restore if the results had not been emitted. What it throws is not retried.
  virtual void async_invoke(const In& input, const ResultFuture<Out>& result) = 0;

  /// Comes once if the record has no answer in time. No retry follows, and the record waits until
  /// either this or the request completes the future.
  virtual void timeout(const In& /*input*/, const ResultFuture<Out>& result) {
    result.complete_exceptionally(detail::timeout_error());
  }
};

}  // namespace freshet
