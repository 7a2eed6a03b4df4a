#include "freshet/api/state/ttl_config.hpp"

#include "freshet/api/time/watermark_strategy.hpp"

namespace freshet {

StateTtlConfig::StateTtlConfig(Duration time_to_live) : time_to_live_(time_to_live) {
  detail::require_positive(time_to_live, "a time to live");
}

StateTtlConfig StateTtlConfig::set_update_type(UpdateType type) const {
  StateTtlConfig changed = *this;
  changed.update_type_ = type;
  return changed;
}

StateTtlConfig StateTtlConfig::set_state_visibility(StateVisibility visibility) const {
  StateTtlConfig changed = *this;
  changed.visibility_ = visibility;
  return changed;
}

StateTtlConfig StateTtlConfig::use_event_time() const {
  StateTtlConfig changed = *this;
  changed.domain_ = TimeDomain::event_time;
  return changed;
}

StateTtlConfig StateTtlConfig::use_processing_time() const {
  StateTtlConfig changed = *this;
  changed.domain_ = TimeDomain::processing_time;
  return changed;
}

}  // namespace freshet
