#pragma once

#include <string>

#include "freshet/api/functions/process_context.hpp"
#include "freshet/api/windows/limits.hpp"
#include "freshet/api/windows/state/window_store.hpp"
#include "freshet/engine/metrics/late_records.hpp"

namespace freshet::detail {

/// The one timer that a key has in a domain, for the earliest of its deadlines. It is not moved
/// when that deadline moves later: it rings early, and is set again.
struct Alarm {
  /// Or no_timestamp, if it is not set.
  Timestamp time = no_timestamp;
};

/// What every window operator needs, whatever its types: time, alarms and late records.
class WindowRuntime {
 public:
  WindowRuntime(TimeDomain domain, Duration lateness);

  /// `layout` describes how the operator keeps its windows. Throws Error if the checkpoint's
  /// differs. `fires_once` tells that no window outlasts its firing.
  void open(ProcessContext& context, engine::OperatorContext& task, const std::string& layout,
            bool fires_once);

  [[nodiscard]] ProcessContext& context() const { return *context_; }
  [[nodiscard]] engine::KeyedBackend& backend() const { return *backend_; }
  [[nodiscard]] WindowStore& store() { return store_; }
  [[nodiscard]] const engine::LateRecords& late_records() const { return late_records_; }

  template <class Key>
  [[nodiscard]] Key key() const {
    return decode_key<Key>(backend_->current_key());
  }

  [[nodiscard]] TimeDomain domain() const { return domain_; }
  /// Zero in processing time.
  [[nodiscard]] Duration lateness() const { return lateness_; }
  [[nodiscard]] Timestamp watermark() const { return context_->current_watermark(); }
  [[nodiscard]] Timestamp clock() const { return context_->platform().wall_time(); }

  /// Reads the time for the records of a batch.
  void begin_batch();
  /// The time by which a record of this batch is assigned.
  [[nodiscard]] Timestamp time_of(Timestamp timestamp) const {
    return domain_ == TimeDomain::event_time ? checked_timestamp(timestamp) : passed_ + Duration(1);
  }
  /// For this batch: the windows whose max_timestamp() is at most this are due.
  [[nodiscard]] Timestamp passed() const { return passed_; }

  /// Makes sure that the alarm of the key in hand rings by then.
  void ring_by(Alarm& alarm, Timestamp time) { ring_by(alarm, time, domain_); }
  void ring_by(Alarm& alarm, Timestamp time, TimeDomain domain) {
    if (alarm.time == no_timestamp || time < alarm.time) set(alarm, time, domain);
  }
  void cancel(Alarm& alarm, TimeDomain domain);
  /// Follows each timer. No record is then assigned to a processing time that has fired.
  void note_timer(Timestamp time, TimeDomain domain) {
    if (domain == domain_) passed_ = std::max(passed_, time);
  }

  /// Whether the input has ended, so that processing-time timers fire without waiting.
  [[nodiscard]] bool is_ending() const { return ending_; }
  void begin_ending() { ending_ = true; }

 private:
  void set(Alarm& alarm, Timestamp time, TimeDomain domain);

  TimeDomain domain_;
  Duration lateness_;
  ProcessContext* context_ = nullptr;
  engine::KeyedBackend* backend_ = nullptr;
  WindowStore store_;
  engine::LateRecords late_records_;
  Timestamp passed_ = no_timestamp;
  bool ending_ = false;
};

}  // namespace freshet::detail
