#pragma once

#include "freshet/engine/base/time.hpp"

namespace freshet::detail {

/// Where a record's partners lie in time, measured from that record. Both ends are included.
class Interval {
 public:
  /// Throws Error if `lower` is above `upper`.
  Interval(Duration lower, Duration upper);

  // These may leave it empty.
  [[nodiscard]] Interval without_lower_bound() const;
  [[nodiscard]] Interval without_upper_bound() const;
  /// The same relation, as the partners see it.
  [[nodiscard]] Interval mirrored() const;

  [[nodiscard]] Timestamp first_partner(Timestamp time) const { return shifted(time, lower_); }
  [[nodiscard]] Timestamp last_partner(Timestamp time) const { return shifted(time, upper_); }

  /// For how long after its own time a record waits for partners.
  [[nodiscard]] Duration retention() const {
    return upper_ > Duration::zero() ? upper_ : Duration();
  }

 private:
  static Timestamp shifted(Timestamp time, Duration offset) {
    return offset < Duration::zero() ? earlier_by(time, -offset) : later_by(time, offset);
  }

  Duration lower_;
  Duration upper_;
};

}  // namespace freshet::detail
