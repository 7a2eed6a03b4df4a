#pragma once

#include <algorithm>

#include "freshet/engine/base/time.hpp"

namespace freshet::engine {

/// What a stream says about the rows that are still to come. It travels behind the rows so far.
struct Progress {
  /// The caught_up_at of a stream whose sources have never been caught up.
  static constexpr Duration never = Duration::min();

  /// It never falls. end_of_time says that the stream has ended.
  Timestamp watermark = no_timestamp;
  /// Its watermark holds no other stream back.
  bool idle = false;
  /// The stream has delivered all that its sources held this long after they opened. It moves on
  /// only in a job that measures idleness, and only when a read confirms it.
  Duration caught_up_at = never;

  [[nodiscard]] bool ended() const { return watermark == end_of_time; }
  /// Whether all its splits have ended, or have at some time had nothing more to read.
  [[nodiscard]] bool caught_up() const { return ended() || caught_up_at != never; }

  bool operator==(const Progress&) const = default;
};

/// The latest watermark of a stream that has not ended.
inline constexpr Timestamp last_before_end = end_of_time - Duration(1);

/// Works out the progress of several streams together: that of the slowest which is not idle.
class ProgressMerge {
 public:
  void add(const Progress& part) {
    if (part.ended()) return;
    caught_up_at_ = std::min(caught_up_at_, part.caught_up_at);
    if (part.idle) {
      any_idle_ = true;
      furthest_idle_ = std::max(furthest_idle_, part.watermark);
    } else {
      slowest_active_ = std::min(slowest_active_, part.watermark);
    }
  }

  /// The watermark is lower than before when an idle part resumes, so callers keep the maximum.
  [[nodiscard]] Progress result() const {
    // The furthest of the idle, so that the order in which they fell silent does not matter. Parts
    // that have ended never take event time to its end while another may resume.
    const bool idle = any_idle_ && slowest_active_ == end_of_time;
    return {idle ? furthest_idle_ : slowest_active_, idle, caught_up_at_};
  }

 private:
  Timestamp slowest_active_ = end_of_time;
  Timestamp furthest_idle_ = no_timestamp;
  bool any_idle_ = false;
  Duration caught_up_at_ = Duration::max();
};

}  // namespace freshet::engine
