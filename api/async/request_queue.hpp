#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <limits>
#include <map>
#include <memory>
#include <set>

#include "freshet/api/async/mailbox.hpp"
#include "freshet/engine/exchange/progress.hpp"

namespace freshet::detail {

/// A record that has been asked about and not emitted. A derived class holds the record.
struct Request {
  virtual ~Request() = default;

  Ticket ticket;
  Timestamp timestamp;
  SteadyTime deadline;
  bool timed_out = false;
  /// Set once no other answer will count.
  std::unique_ptr<Outcome> results;
};

/// Decides the order in which results and the input's progress leave an async operator.
class RequestQueue {
 public:
  using Requests = std::map<std::uint64_t, std::unique_ptr<Request>>;

  explicit RequestQueue(bool ordered) : ordered_(ordered) {}

  /// By number.
  [[nodiscard]] const Requests& requests() const { return requests_; }
  [[nodiscard]] std::uint64_t next_number() const { return next_number_; }

  /// Whether the next request could leave if it had its results. It may then be skipped.
  [[nodiscard]] bool next_may_leave() const {
    return next_number_ < fence_ && (!ordered_ || requests_.empty());
  }
  void skip() { ++next_number_; }
  /// Gives it the next number.
  Request& add(std::unique_ptr<Request> request);

  void settle(Request& request, std::unique_ptr<Outcome> results);
  /// Removes a settled request whose turn it is, if there is one.
  std::unique_ptr<Request> pop();

  /// Notes the input's progress after its first `position` records.
  void mark(std::uint64_t position, const engine::Progress& progress);
  /// Moves passed() over the marks whose records have all left. Returns whether its watermark rose.
  bool pass_marks();
  [[nodiscard]] const engine::Progress& passed() const { return passed_; }

 private:
  struct Mark {
    std::uint64_t position;
    engine::Progress progress;
  };

  static constexpr std::uint64_t no_fence = std::numeric_limits<std::uint64_t>::max();

  void move_fence();

  bool ordered_;
  Requests requests_;
  std::uint64_t next_number_ = 0;
  std::deque<Mark> marks_;
  engine::Progress passed_;
  /// The first request that follows a watermark which has not passed.
  std::uint64_t fence_ = no_fence;
  /// If unordered: settled requests before the fence, in that order, and those from the fence on.
  std::deque<std::uint64_t> ready_;
  std::set<std::uint64_t> fenced_;
};

}  // namespace freshet::detail
