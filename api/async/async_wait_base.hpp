#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <vector>

#include "freshet/api/async/request_queue.hpp"
#include "freshet/api/async/retry_strategy.hpp"
#include "freshet/engine/metrics/metric_group.hpp"
#include "freshet/engine/task/operator_context.hpp"

namespace freshet::detail {

struct AsyncSettings {
  /// Throws Error for a wrong one.
  void check(bool has_result_predicate) const;

  bool ordered = true;
  Duration timeout{};
  std::int64_t capacity = 0;
  RetrySchedule retry;
  /// Set if the input is keyed.
  engine::KeyExtractor key;
};

/// The part of the async operator that does not depend on its types: what waits for room, what
/// each answer leads to, and deadlines. It never waits, but refuses input while it is full.
class AsyncWaitBase : public engine::Operator {
 public:
  explicit AsyncWaitBase(AsyncSettings settings);

  void attach(engine::OperatorContext& task) final;
  void process(std::size_t input, engine::Batch& batch) final;
  engine::Polled poll(std::size_t max_rows) final;
  engine::Progress output_progress(const engine::Progress& reached) final;

 protected:
  /// Rows from `next` on have not been asked about.
  struct Backlog {
    std::unique_ptr<engine::Batch> batch;
    std::size_t next = 0;
    std::size_t bytes = 0;
  };

  /// Returns the rows that were restored.
  virtual std::unique_ptr<engine::Batch> open(engine::OperatorContext& task) = 0;
  /// Asks about rows from `first` on, up to `end` and while there is room. Returns where it
  /// stopped.
  virtual std::size_t ask(engine::Batch& batch, std::size_t first, std::size_t end) = 0;
  virtual void ask_again(const Request& request) = 0;
  virtual void time_out(const Request& request) = 0;
  virtual bool retries_results(const Outcome& results) = 0;
  virtual void emit(Request& request) = 0;

  [[nodiscard]] bool keyed() const { return settings_.key != nullptr; }
  [[nodiscard]] bool has_room() const { return queue_.requests().size() < capacity_; }
  /// Keeps a request that has just been made, with its answer if it has one already.
  void track(std::unique_ptr<Request> request, std::unique_ptr<Outcome> answer);

  std::shared_ptr<AnswerMailbox> mailbox_;
  RequestQueue queue_;
  std::deque<Backlog> backlog_;

 private:
  [[nodiscard]] bool holds_rows() const { return !backlog_.empty() || !queue_.requests().empty(); }
  [[nodiscard]] engine::Polled::Takes takes() const;
  void keep_own_keys(std::unique_ptr<engine::Batch>& restored) const;
  void add_backlog(engine::Batch& batch, std::size_t first);
  void ask_backlog(std::size_t max_rows);
  void collect_answers();
  void on_answer(Request& request, std::unique_ptr<Outcome> outcome);
  SteadyTime fire_timeouts(SteadyTime now);
  SteadyTime fire_retries(SteadyTime now);
  /// Returns whether more may be ready.
  bool emit_ready(std::size_t max_rows);
  void drain();

  AsyncSettings settings_;
  std::size_t capacity_;
  engine::OperatorContext* task_ = nullptr;
  std::uint64_t rows_received_ = 0;
  std::size_t backlog_bytes_ = 0;
  std::vector<Answer> answers_;
  /// Deadlines rise with requests' numbers. Those before this one need no timeout any more.
  std::uint64_t next_to_time_out_ = 0;
  std::multimap<SteadyTime, std::uint64_t> retries_;
  bool ended_ = false;
  Counter timeout_count_;
  Counter retry_count_;
};

}  // namespace freshet::detail
