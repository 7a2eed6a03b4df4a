#include "freshet/api/state/expiring/time_to_live.hpp"

#include <format>

#include "freshet/api/operators/collector.hpp"
#include "freshet/engine/base/error.hpp"

namespace freshet::detail {

TimeDomain TtlDeclaration::domain() const {
  if (clock.has_event_time) return config.time_domain().value_or(TimeDomain::event_time);
  if (config.time_domain() == TimeDomain::event_time) {
    throw Error(
        std::format("the state '{}' has a time to live in event time, but its stream has no "
                    "watermarks: give the source a WatermarkStrategy",
                    name));
  }
  return TimeDomain::processing_time;
}

TimeToLive::TimeToLive(const TtlDeclaration& declaration, const engine::StateColumn& column,
                       Cleaning cleaning)
    : ExpiringState(
          column, declaration.config.time_to_live(),
          cleaning == Cleaning::prompt ? Duration::zero() : declaration.config.time_to_live() / 4),
      config_(declaration.config),
      domain_(declaration.domain()),
      expiry_(declaration.backend.expiry()),
      main_(domain_ == TimeDomain::event_time ? declaration.clock.main : nullptr) {}

Timestamp TimeToLive::now() const {
  return std::max(expiry_.now(domain_), main_ == nullptr ? no_timestamp : main_->timestamp());
}

bool TimeToLive::Survivors::admit(Timestamp& stamp) {
  if (state_.has_expired(stamp, now_)) return false;
  if (stamp == unstamped) stamp = now_;
  oldest_ = std::min(oldest_.value_or(stamp), stamp);
  return true;
}

}  // namespace freshet::detail
