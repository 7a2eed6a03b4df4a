#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "freshet/engine/exec/signal.hpp"

// How answers reach an async operator from any thread.
namespace freshet::detail {

/// Names one attempt at one request. Requests are numbered in the order of their records.
struct Ticket {
  std::uint64_t request = 0;
  std::uint64_t attempt = 1;

  bool operator==(const Ticket&) const = default;
};

/// What an attempt came to: an error, or the results that a derived class holds.
struct Outcome {
  virtual ~Outcome() = default;

  std::exception_ptr error;
};

struct Answer {
  Ticket ticket;
  std::unique_ptr<Outcome> outcome;
};

/// Shared by an operator and its futures, which may outlive it. It only carries answers: the
/// operator decides, on its own thread, which of them count.
class AnswerMailbox {
 public:
  /// To be made on the operator's thread.
  explicit AnswerMailbox(Signal wake);

  /// From any thread.
  void post(Answer answer);

  /// From any thread. Returns where to write an answer that the operator is waiting for further
  /// up this very stack, which saves a lock and an allocation. Returns null if it must be posted.
  [[nodiscard]] Outcome* claim(Ticket ticket) {
    if (std::this_thread::get_id() != thread_) return nullptr;
    // One that was posted may be an earlier answer to the same ticket.
    if (ticket != expected_ || has_answers()) return nullptr;
    return std::exchange(in_place_, nullptr);
  }

  /// Lets claim() give `place` to the first answer for `ticket`, until stop_expecting().
  void expect(Ticket ticket, Outcome& place) {
    expected_ = ticket;
    in_place_ = &place;
  }
  /// Returns whether the place was claimed.
  bool stop_expecting() { return std::exchange(in_place_, nullptr) == nullptr; }

  [[nodiscard]] bool has_answers() const { return has_answers_.load(std::memory_order_acquire); }
  /// Swaps the posted answers, oldest first, with an empty vector.
  void take(std::vector<Answer>& answers);
  /// Drops all answers, now and later. Called on the operator's thread.
  void close();

 private:
  const std::thread::id thread_ = std::this_thread::get_id();
  Ticket expected_;
  Outcome* in_place_ = nullptr;

  Signal wake_;
  std::mutex mutex_;
  std::vector<Answer> answers_;
  std::atomic<bool> has_answers_ = false;
  bool closed_ = false;
};

}  // namespace freshet::detail
