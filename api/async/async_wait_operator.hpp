#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <utility>

#include "freshet/api/async/async_function.hpp"
#include "freshet/api/async/async_wait_base.hpp"
#include "freshet/api/operators/function_operator.hpp"

namespace freshet::detail {

/// A record whose results have not been emitted, as checkpoints hold it.
template <class In>
struct Unanswered {
  In record;
  Timestamp timestamp;
};

/// Runs an AsyncFunction. A record that is answered during its call, and waits for no other, goes
/// straight through without being queued.
template <class In, class Out, class Function>
class AsyncWaitOperator final : public AsyncWaitBase {
 public:
  AsyncWaitOperator(AsyncSettings settings, Function function,
                    std::function<bool(std::span<const Out>)> if_result)
      : AsyncWaitBase(std::move(settings)),
        function_(std::move(function)),
        if_result_(std::move(if_result)) {}

  ~AsyncWaitOperator() override {
    // The function may complete its futures while it is destroyed.
    if (mailbox_) mailbox_->close();
  }

  void snapshot(CheckpointId id) override {
    function().snapshot_state(id);
    stored_.clear();
    for (const auto& [number, request] : queue_.requests()) {
      stored_.add({record_of(*request), request->timestamp});
    }
    for (const Backlog& backlog : backlog_) {
      const auto& records = static_cast<const Records<In>&>(*backlog.batch);
      for (std::size_t i = backlog.next; i < records.size(); ++i) {
        stored_.add({records.rows[i], records.timestamps[i]});
      }
    }
  }

  void on_checkpoint_complete(CheckpointId id) override {
    function().notify_checkpoint_complete(id);
  }
  void close() override { function().close(); }
  void flush() override { out_.flush(); }

 private:
  struct TypedRequest final : Request {
    TypedRequest(In&& record, Timestamp time) : record(std::move(record)) { timestamp = time; }

    In record;
  };

  static const In& record_of(const Request& request) {
    return static_cast<const TypedRequest&>(request).record;
  }

  AsyncFunction<In, Out>& function() { return function_; }

  std::unique_ptr<engine::Batch> open(engine::OperatorContext& task) override {
    out_.connect(task.output());
    context_ = RuntimeContext(task);
    // A keyed stream's records go back to their key's subtask, which keeps each key's order.
    stored_ = keyed() ? context_.operator_union_list_state<Unanswered<In>>(state_name)
                      : context_.operator_list_state<Unanswered<In>>(state_name);
    auto restored = std::make_unique<Records<In>>();
    for (Unanswered<In>& stored : stored_.get()) {
      restored->rows.push_back(std::move(stored.record));
      restored->timestamps.push_back(stored.timestamp);
    }
    stored_.clear();
    function().open(context_);
    return restored;
  }

  std::size_t ask(engine::Batch& batch, std::size_t first, std::size_t end) override {
    auto& records = static_cast<Records<In>&>(batch);
    AnswerMailbox& mailbox = *mailbox_;
    ResultFuture<Out> future(mailbox_, {});
    std::size_t i = first;
    for (; i < end && has_room(); ++i) {
      future.ticket_.request = queue_.next_number();
      mailbox.expect(future.ticket_, at_once_);
      function().async_invoke(records.rows[i], future);
      const bool answered = mailbox.stop_expecting();
      if (answered && !at_once_.error && !if_result_ && queue_.next_may_leave()) {
        queue_.skip();
        emit(at_once_, records.timestamps[i]);
      } else {
        track(std::make_unique<TypedRequest>(std::move(records.rows[i]), records.timestamps[i]),
              answered ? std::make_unique<Results<Out>>(std::exchange(at_once_, {})) : nullptr);
      }
    }
    return i;
  }

  void ask_again(const Request& request) override {
    function().async_invoke(record_of(request), {mailbox_, request.ticket});
  }

  void time_out(const Request& request) override {
    function().timeout(record_of(request), {mailbox_, request.ticket});
  }

  bool retries_results(const Outcome& results) override {
    return if_result_ && if_result_(static_cast<const Results<Out>&>(results).span());
  }

  void emit(Request& request) override {
    emit(static_cast<Results<Out>&>(*request.results), request.timestamp);
  }

  void emit(Results<Out>& results, Timestamp timestamp) {
    out_.set_timestamp(timestamp);
    for (Out& value : results.values) out_.collect(std::move(value));
    results.values.clear();
  }

  static constexpr const char* state_name = "async requests";

  RuntimeContext context_;
  Sealed<Function> function_;
  std::function<bool(std::span<const Out>)> if_result_;
  Collector<Out> out_;
  Results<Out> at_once_;
  OperatorListState<Unanswered<In>> stored_;
};

}  // namespace freshet::detail
