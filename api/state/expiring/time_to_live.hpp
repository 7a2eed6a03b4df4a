#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "freshet/api/state/ttl_config.hpp"  // IWYU pragma: export
#include "freshet/api/state/typed_column.hpp"

namespace freshet::detail {

class AnyCollector;

/// What a state with a time to live needs to know of its operator.
struct StateClock {
  /// Has the timestamp of the record or timer in hand. It may be null.
  const AnyCollector* main = nullptr;
  bool has_event_time = false;
};

struct TtlDeclaration {
  engine::KeyedBackend& backend;
  std::string_view name;
  const StateTtlConfig& config;
  StateClock clock;

  /// Throws Error if it asks for event time where there is none.
  [[nodiscard]] TimeDomain domain() const;

  /// Throws Error if the name is taken.
  template <class Column>
  [[nodiscard]] Column& add_column() const {
    engine::ColumnSet& columns = backend.cache().columns();
    if (columns.find(name) != nullptr) throw_redeclared(name);
    return columns.add<Column>(backend.cache(), name, domain());
  }
};

/// The rules that expiring values, lists and maps share.
class TimeToLive : public engine::ExpiringState {
 public:
  [[nodiscard]] const StateTtlConfig& config() const { return config_; }

 protected:
  /// Cleaning a list or a map reads all of it, so that is done at most four times in a time to
  /// live, which bounds its cost for each element.
  enum class Cleaning : bool { prompt, in_rounds };

  TimeToLive(const TtlDeclaration& declaration, const engine::StateColumn& column,
             Cleaning cleaning);

  /// The wall clock, or the later of the watermark and the timestamp in hand.
  [[nodiscard]] Timestamp now() const;

  [[nodiscard]] bool hides_expired() const {
    return config_.state_visibility() == StateTtlConfig::StateVisibility::never_return_expired;
  }
  [[nodiscard]] bool is_visible(Timestamp stamp, Timestamp now) const {
    return !hides_expired() || !has_expired(stamp, now);
  }
  /// Whether reading that value now starts its time again.
  [[nodiscard]] bool reading_renews(Timestamp stamp, Timestamp now) const {
    return config_.update_type() == StateTtlConfig::UpdateType::on_read_and_write && stamp < now &&
           !has_expired(stamp, now);
  }

  /// Readies a value for a write. An earlier record never shortens its life.
  template <class V>
  V& renewed(Stamped<V>& held, Timestamp now) const {
    if (!is_visible(held.stamp, now)) held.value = V{};
    held.stamp = std::max(held.stamp, now);
    note_stamp(held.stamp);
    return held.value;
  }

  /// Finds the oldest of the stamps that cleaning leaves.
  class Survivors {
   public:
    Survivors(const TimeToLive& state, Timestamp now) : state_(state), now_(now) {}

    /// Returns whether the value stays, and stamps it if it was not.
    bool admit(Timestamp& stamp);
    [[nodiscard]] std::optional<Timestamp> oldest() const { return oldest_; }

   private:
    const TimeToLive& state_;
    Timestamp now_;
    std::optional<Timestamp> oldest_;
  };

 private:
  StateTtlConfig config_;
  TimeDomain domain_;
  const engine::Expiry& expiry_;
  const AnyCollector* main_;
};

/// Returns the state of that name, which is added on first use.
template <class State>
State& declare_expiring(const TtlDeclaration& declaration) {
  engine::Expiry& expiry = declaration.backend.expiry();
  if (expiry.find(declaration.name) == nullptr) expiry.add(std::make_unique<State>(declaration));
  auto* state = dynamic_cast<State*>(expiry.find(declaration.name));
  if (state == nullptr || state->config() != declaration.config) throw_redeclared(declaration.name);
  return *state;
}

}  // namespace freshet::detail
