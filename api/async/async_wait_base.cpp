#include "freshet/api/async/async_wait_base.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <ranges>
#include <utility>

#include "freshet/engine/base/error.hpp"
#include "freshet/engine/state/key_column.hpp"

namespace freshet::detail {
namespace {

using engine::Polled;

/// A full operator takes the rows that stand before a barrier, and stores them in the checkpoint.
/// Past either limit the barrier waits, or frequent checkpoints would undo backpressure.
constexpr std::size_t max_backlog_rows = 256 * engine::max_batch_rows;
constexpr std::size_t max_backlog_bytes = 32 * engine::max_batch_bytes;

SteadyTime after(SteadyTime now, Duration delay) {
  return delay < std::chrono::floor<Duration>(SteadyTime::max() - now) ? now + delay
                                                                       : SteadyTime::max();
}

}  // namespace

void AsyncSettings::check(bool has_result_predicate) const {
  if (capacity < 1) {
    throw Error(std::format("an async operator's capacity must be at least 1, not {}", capacity));
  }
  if (timeout < Duration::zero()) {
    throw Error(std::format("an async operator's timeout cannot be {}ms", timeout.count()));
  }
  if (retry.max_retries > 0 && !retry.if_exception && !has_result_predicate) {
    throw Error("the retry strategy would never retry: give it if_result() or if_exception()");
  }
}

AsyncWaitBase::AsyncWaitBase(AsyncSettings settings)
    : queue_(settings.ordered),
      settings_(std::move(settings)),
      capacity_(static_cast<std::size_t>(settings_.capacity)) {}

void AsyncWaitBase::attach(engine::OperatorContext& task) {
  task_ = &task;
  mailbox_ = std::make_shared<AnswerMailbox>(task.wake_signal());
  const MetricGroup metrics(task.metrics());
  timeout_count_ = metrics.counter("numAsyncTimeouts");
  retry_count_ = metrics.counter("numAsyncRetries");

  // Restored rows follow the restored watermark.
  output_progress({.watermark = task.watermark()});
  std::unique_ptr<engine::Batch> restored = open(task);
  if (keyed()) keep_own_keys(restored);
  rows_received_ = restored->size();
  add_backlog(*restored, 0);
}

void AsyncWaitBase::keep_own_keys(std::unique_ptr<engine::Batch>& restored) const {
  engine::KeyColumn keys;
  settings_.key(*restored, keys);
  const auto is_foreign = [&](std::uint64_t hash) -> std::uint32_t {
    return engine::subtask_of(engine::key_group_of(hash), task_->node().parallelism) !=
           task_->subtask();
  };
  const std::vector<std::uint32_t> targets(std::from_range,
                                           keys.hashes() | std::views::transform(is_foreign));
  std::array parts{restored->make_empty(), restored->make_empty()};
  restored->scatter(targets, parts);
  restored = std::move(parts[0]);
}

void AsyncWaitBase::process(std::size_t /*input*/, engine::Batch& batch) {
  rows_received_ += batch.size();
  const std::size_t asked = backlog_.empty() ? ask(batch, 0, batch.size()) : 0;
  add_backlog(batch, asked);
  if (ended_) drain();
}

Polled AsyncWaitBase::poll(std::size_t max_rows) {
  ask_backlog(max_rows);
  // An answer that has arrived is in time, however long the task was kept from looking.
  collect_answers();
  const SteadyTime now = task_->job().platform.now();
  const SteadyTime next_timeout = fire_timeouts(now);
  const SteadyTime next_retry = fire_retries(now);
  const bool busy = emit_ready(max_rows) || (!backlog_.empty() && has_room());

  if (!holds_rows() && task_->watermark() == end_of_time) {
    ended_ = true;
    return {};
  }
  return {.state = busy ? Polled::State::busy : Polled::State::waiting,
          .until = std::min(next_timeout, next_retry),
          .takes = takes()};
}

engine::Progress AsyncWaitBase::output_progress(const engine::Progress& reached) {
  queue_.mark(rows_received_, reached);
  queue_.pass_marks();
  engine::Progress own = queue_.passed();
  own.idle = own.idle && !holds_rows();
  return own;
}

void AsyncWaitBase::track(std::unique_ptr<Request> request, std::unique_ptr<Outcome> answer) {
  const bool timed = settings_.timeout != Duration::zero();
  request->deadline =
      timed ? after(task_->job().platform.now(), settings_.timeout) : SteadyTime::max();
  Request& added = queue_.add(std::move(request));
  if (answer) on_answer(added, std::move(answer));
}

Polled::Takes AsyncWaitBase::takes() const {
  if (backlog_.empty()) return Polled::Takes::all;
  const bool has_space = rows_received_ - queue_.next_number() < max_backlog_rows &&
                         backlog_bytes_ < max_backlog_bytes;
  return has_space ? Polled::Takes::up_to_barrier : Polled::Takes::nothing;
}

void AsyncWaitBase::add_backlog(engine::Batch& batch, std::size_t first) {
  // In batches of the usual size, as their memory is freed a batch at a time.
  while (first < batch.size()) {
    if (backlog_.empty() || backlog_.back().next > 0 ||
        backlog_.back().batch->size() == engine::max_batch_rows ||
        backlog_.back().bytes >= engine::max_batch_bytes) {
      backlog_.push_back({.batch = batch.make_empty()});
    }
    Backlog& last = backlog_.back();
    const std::size_t kept = last.batch->size();
    const std::size_t end = std::min(first + (engine::max_batch_rows - kept), batch.size());
    last.batch->take_rows(batch, std::exchange(first, end), end);
    const std::size_t bytes = last.batch->bytes(kept);
    last.bytes += bytes;
    backlog_bytes_ += bytes;
  }
}

void AsyncWaitBase::ask_backlog(std::size_t max_rows) {
  if (backlog_.empty()) return;
  Backlog& first = backlog_.front();
  first.next = ask(*first.batch, first.next, std::min(first.next + max_rows, first.batch->size()));
  if (first.next < first.batch->size()) return;
  backlog_bytes_ -= first.bytes;
  backlog_.pop_front();
}

void AsyncWaitBase::collect_answers() {
  if (!mailbox_->has_answers()) return;
  mailbox_->take(answers_);
  for (Answer& answer : answers_) {
    const auto found = queue_.requests().find(answer.ticket.request);
    if (found == queue_.requests().end()) continue;
    Request& request = *found->second;
    if (request.ticket == answer.ticket && !request.results) {
      on_answer(request, std::move(answer.outcome));
    }
  }
  answers_.clear();
}

void AsyncWaitBase::on_answer(Request& request, std::unique_ptr<Outcome> outcome) {
  const RetrySchedule& retry = settings_.retry;
  const std::exception_ptr error = outcome->error;
  const bool may_retry =
      !request.timed_out && std::cmp_less_equal(request.ticket.attempt, retry.max_retries);
  if (may_retry && (error ? retry.takes(error) : retries_results(*outcome))) {
    const SteadyTime due = after(task_->job().platform.now(), retry.delay(request.ticket.attempt));
    // From here on, answers to the attempt that failed are ignored.
    ++request.ticket.attempt;
    if (due < request.deadline) retries_.emplace(due, request.ticket.request);
  } else if (error) {
    std::rethrow_exception(error);
  } else {
    queue_.settle(request, std::move(outcome));
  }
}

SteadyTime AsyncWaitBase::fire_timeouts(SteadyTime now) {
  const RequestQueue::Requests& requests = queue_.requests();
  for (auto entry = requests.lower_bound(next_to_time_out_); entry != requests.end(); ++entry) {
    Request& request = *entry->second;
    if (!request.results) {
      if (request.deadline > now) return request.deadline;
      request.timed_out = true;
      timeout_count_.inc();
      time_out(request);
    }
    next_to_time_out_ = entry->first + 1;
  }
  return SteadyTime::max();
}

SteadyTime AsyncWaitBase::fire_retries(SteadyTime now) {
  while (!retries_.empty() && retries_.begin()->first <= now) {
    const auto found = queue_.requests().find(retries_.extract(retries_.begin()).mapped());
    if (found == queue_.requests().end() || found->second->timed_out) continue;
    retry_count_.inc();
    ask_again(*found->second);
  }
  return retries_.empty() ? SteadyTime::max() : retries_.begin()->first;
}

bool AsyncWaitBase::emit_ready(std::size_t max_rows) {
  for (std::size_t emitted = 0;; ++emitted) {
    if (queue_.pass_marks()) task_->pass_on_progress();
    if (emitted == max_rows) return true;
    const std::unique_ptr<Request> request = queue_.pop();
    if (!request) return false;
    emit(*request);
  }
}

/// For rows that an operator emits after its end, as in close(). No poll follows those.
void AsyncWaitBase::drain() {
  const Signal wake = task_->wake_signal();
  while (holds_rows()) {
    const Polled polled = poll(engine::max_batch_rows);
    if (polled.state == Polled::State::waiting) wake.wait_until(polled.until);
  }
  // The notices that it took may have been meant for the task's own loop.
  wake.notify();
}

}  // namespace freshet::detail
