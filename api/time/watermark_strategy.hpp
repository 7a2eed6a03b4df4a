#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include "freshet/api/time/watermark_generator.hpp"
#include "freshet/engine/graph/job_graph.hpp"

namespace freshet {

namespace detail {

/// A WatermarkStrategy without its type.
struct EventTime {
  /// Sets a batch's timestamps. If empty, records keep those that they have.
  std::function<void(engine::Batch&)> assign;
  /// At most one of these two is set.
  std::optional<Duration> out_of_orderness;
  std::function<std::unique_ptr<ErasedGenerator>()> make_generator;
  std::optional<Duration> idle_after;
  /// No timestamp is taken for an outlier.
  bool trusting = false;
  engine::Alignment alignment;

  [[nodiscard]] bool has_watermarks() const { return out_of_orderness || make_generator; }
};

/// Throws Error, naming `what`, if the duration is negative.
Duration require_not_negative(Duration duration, const char* what);
/// Throws Error, naming `what`, unless the duration is above zero.
Duration require_positive(Duration duration, const char* what);

/// The operator of assign_timestamps_and_watermarks().
engine::OperatorNode event_time_operator(const EventTime& event_time);

template <class Time>
Timestamp to_timestamp(Time time) {
  if constexpr (std::integral<Time>) {
    return Timestamp(Duration(time));
  } else {
    static_assert(
        requires { Timestamp(std::chrono::floor<Duration>(time)); },
        "A timestamp assigner returns a std::chrono::sys_time, or milliseconds since 1970.");
    return std::chrono::floor<Duration>(time);
  }
}

}  // namespace detail

/// Gives a stream its event time. A watermark W says that no more records at or before W are
/// expected. At a source each split has its own, and the slowest counts.
template <class T>
class WatermarkStrategy {
 public:
  /// Event time does not advance until the stream ends. An endless source that has no timestamp
  /// assigner either, such as one of rules, holds back no stream that it is combined with.
  static WatermarkStrategy no_watermarks() { return {}; }

  /// Timestamps never fall within a split.
  static WatermarkStrategy for_monotonous_timestamps() {
    return for_bounded_out_of_orderness(Duration::zero());
  }

  /// A record is at most `bound` older than the newest before it in its split.
  static WatermarkStrategy for_bounded_out_of_orderness(Duration bound) {
    WatermarkStrategy strategy;
    strategy.event_time_.out_of_orderness = detail::require_not_negative(bound, "out-of-orderness");
    return strategy;
  }

  /// Takes a WatermarkGenerator<T>, or any class with its methods.
  template <class Generator>
  static WatermarkStrategy for_generator(Generator generator) {
    static_assert(
        requires(const T& event, WatermarkOutput& out) {
          generator.on_event(event, Timestamp(), out);
        }, "for_generator() takes a WatermarkGenerator<T>.");
    WatermarkStrategy strategy;
    strategy.event_time_.make_generator = [generator = std::move(generator)] {
      return std::make_unique<detail::GeneratorAdapter<T, Generator>>(generator);
    };
    return strategy;
  }

  /// A split that has been caught up for `timeout` without a record holds no other back, until its
  /// next record. One that has a backlog, or waits for its consumers, is never idle.
  [[nodiscard]] WatermarkStrategy with_idleness(Duration timeout) const {
    WatermarkStrategy strategy = *this;
    strategy.event_time_.idle_after = detail::require_positive(timeout, "an idleness timeout");
    return strategy;
  }

  /// Lets every timestamp move the watermark, also one in the future or a year past the others.
  [[nodiscard]] WatermarkStrategy trusting_timestamps() const {
    WatermarkStrategy strategy = *this;
    strategy.event_time_.trusting = true;
    return strategy;
  }

  /// `assigner` is a member pointer, a function of (const T&), or one that also takes the record's
  /// present Timestamp. It gives a std::chrono::sys_time, or milliseconds since 1970.
  template <class Assigner>
  [[nodiscard]] WatermarkStrategy with_timestamp_assigner(Assigner assigner) const {
    WatermarkStrategy strategy = *this;
    if constexpr (std::invocable<const Assigner&, const T&, Timestamp>) {
      strategy.event_time_.assign = [assigner = std::move(assigner)](engine::Batch& batch) {
        Timestamp* timestamp = batch.timestamps.data();
        for (const T& row : static_cast<Records<T>&>(batch).rows) {
          *timestamp = detail::to_timestamp(assigner(row, *timestamp));
          ++timestamp;
        }
      };
    } else if constexpr (std::invocable<const Assigner&, const T&>) {
      strategy = with_timestamp_assigner([assigner = std::move(assigner)](const T& row, Timestamp) {
        return std::invoke(assigner, row);
      });
    } else {
      static_assert(false,
                    "A timestamp assigner is a member pointer, or a function of (const T&) or of "
                    "(const T&, Timestamp).");
    }
    return strategy;
  }

  /// Pauses a split of this source while it is more than `max_drift` ahead of the slowest split
  /// in `group` that has records to read. Without this call, the sources that a job combines are
  /// one group, and a split may lead by about 16,000 records. For sources only.
  [[nodiscard]] WatermarkStrategy with_watermark_alignment(std::string group,
                                                           Duration max_drift) const {
    WatermarkStrategy strategy = *this;
    strategy.event_time_.alignment = {std::move(group),
                                      detail::require_not_negative(max_drift, "a drift")};
    return strategy;
  }

  [[nodiscard]] const detail::EventTime& erased() const { return event_time_; }

 private:
  detail::EventTime event_time_;
};

}  // namespace freshet
