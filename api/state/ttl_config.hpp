#pragma once

#include <cstdint>
#include <optional>

#include "freshet/engine/base/time.hpp"

namespace freshet {

/// How long a value, a list's element or a map's entry lives after its last use.
class StateTtlConfig {
 public:
  /// Which uses start a value's time again.
  enum class UpdateType : std::uint8_t {
    /// Nothing expires.
    disabled,
    on_create_and_write,
    on_read_and_write,
  };

  enum class StateVisibility : std::uint8_t {
    return_expired_if_not_cleaned_up,
    never_return_expired
  };

  /// Throws Error unless `time_to_live` is positive.
  explicit StateTtlConfig(Duration time_to_live);

  /// Flink's spelling: `new_builder(1h).set_update_type(...).build()`.
  static StateTtlConfig new_builder(Duration time_to_live) { return StateTtlConfig(time_to_live); }
  [[nodiscard]] StateTtlConfig build() const { return *this; }

  // Each returns a changed copy.
  [[nodiscard]] StateTtlConfig set_update_type(UpdateType type) const;
  [[nodiscard]] StateTtlConfig set_state_visibility(StateVisibility visibility) const;
  /// Without either, it is event time if the stream has watermarks, and else processing time.
  [[nodiscard]] StateTtlConfig use_event_time() const;
  [[nodiscard]] StateTtlConfig use_processing_time() const;

  [[nodiscard]] Duration time_to_live() const { return time_to_live_; }
  [[nodiscard]] UpdateType update_type() const { return update_type_; }
  [[nodiscard]] StateVisibility state_visibility() const { return visibility_; }
  [[nodiscard]] std::optional<TimeDomain> time_domain() const { return domain_; }

  bool operator==(const StateTtlConfig&) const = default;

 private:
  Duration time_to_live_;
  UpdateType update_type_ = UpdateType::on_create_and_write;
  StateVisibility visibility_ = StateVisibility::never_return_expired;
  std::optional<TimeDomain> domain_;
};

}  // namespace freshet
