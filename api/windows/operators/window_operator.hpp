#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>

#include "freshet/api/operators/stream_operator.hpp"
#include "freshet/api/windows/operators/window_runtime.hpp"

namespace freshet::detail {

template <class T>
struct WindowSettings {
  TimeDomain domain = TimeDomain::event_time;
  Duration lateness{};
  std::optional<OutputTag<T>> late_output;
};

/// What the window operators have in common: the life of their functions, firing, late records
/// and the end of the input.
template <class T, class Fold, class Emitter>
class WindowOperator : public OneInputOperator<T, typename Emitter::Output> {
 public:
  WindowOperator(const WindowSettings<T>& settings, Fold fold, Emitter emitter)
      : runtime_(settings.domain, settings.lateness),
        fold_(std::move(fold)),
        emitter_(std::move(emitter)),
        late_output_(settings.late_output) {}

  void on_timer(Timestamp time, TimeDomain domain) final {
    runtime_.note_timer(time, domain);
    on_alarm(time, domain);
  }

  /// Windows that wait for the clock would be lost with the job.
  void finish() final {
    constexpr std::size_t run = 1024;
    runtime_.begin_ending();
    while (this->fire_timers(TimeDomain::processing_time, end_of_time, run) > 0) {
    }
  }

  void snapshot(CheckpointId id) final {
    fold_.snapshot_state(id);
    emitter_.snapshot_state(id);
  }

  void on_checkpoint_complete(CheckpointId id) final {
    fold_.notify_checkpoint_complete(id);
    emitter_.notify_checkpoint_complete(id);
  }

  void close() final {
    fold_.close();
    emitter_.close();
  }

 protected:
  virtual void on_alarm(Timestamp /*time*/, TimeDomain /*domain*/) {}

  /// See WindowRuntime::open().
  void open_windows(const std::string& layout, bool fires_once) {
    runtime_.open(this->context(), this->task(), layout, fires_once);
    fold_.open(this->context());
    emitter_.open(this->context());
  }

  /// Calls `add(T&, Timestamp time)` for each record. That returns false, without having moved
  /// from the record, if it is in no window that is still open.
  template <class Add>
  void add_each(Records<T>& records, Add add) {
    runtime_.begin_batch();
    this->for_each(records, [&](T& value) {
      const Timestamp time = runtime_.time_of(this->out().timestamp());
      if (!add(value, time)) [[unlikely]]
        skip(value, time);
    });
  }

  template <class Acc>
  void fire(const TimeWindow& window, Acc&& acc) {
    this->out().set_timestamp(window.max_timestamp());
    emitter_.emit(runtime_, window, fold_.result(std::forward<Acc>(acc)), this->out());
  }

  /// The window is gone for good.
  void retire(const TimeWindow& window) {
    emitter_.clear(runtime_, window);
    runtime_.store().clear_window(window);
  }

  WindowRuntime runtime_;
  Fold fold_;
  Emitter emitter_;

  [[gnu::noinline]] void report_late(T& value, Timestamp time) {
    if (late_output_) {
      runtime_.late_records().diverted(time);
      this->context().output(*late_output_, std::move(value));
    } else {
      runtime_.late_records().dropped(time);
    }
  }

 private:
  /// A record that is in time but has no window, as between windows that hop, is not wanted.
  void skip(T& value, Timestamp time) {
    if (time + runtime_.lateness() <= runtime_.passed()) report_late(value, time);
  }

  std::optional<OutputTag<T>> late_output_;
};

}  // namespace freshet::detail
