#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include "freshet/engine/exec/platform.hpp"

namespace freshet::engine {

/// Divides the time of one task among its operators and its waits for credit.
class TimeSheet {
 public:
  /// In nanoseconds. Any thread may read it.
  using Account = std::atomic<std::int64_t>;

  /// While it exists, time goes to its account and not to that of an outer one.
  class Charge {
   public:
    Charge(TimeSheet& sheet, Account& account) : sheet_(sheet), outer_(sheet.open(&account)) {}
    Charge(const Charge&) = delete;
    Charge& operator=(const Charge&) = delete;
    ~Charge() { sheet_.open(outer_); }

   private:
    TimeSheet& sheet_;
    Account* outer_;
  };

  explicit TimeSheet(Platform& platform) : platform_(platform) {}

  Account backpressured = 0;

 private:
  Account* open(Account* next) {
    if (next == open_) return open_;
    const SteadyTime now = platform_.now();
    if (open_ != nullptr) {
      open_->fetch_add((now - since_) / std::chrono::nanoseconds(1), std::memory_order_relaxed);
    }
    since_ = now;
    return std::exchange(open_, next);
  }

  Platform& platform_;
  Account* open_ = nullptr;
  SteadyTime since_;
};

}  // namespace freshet::engine
