#pragma once

#include <optional>
#include <utility>

#include "freshet/api/state/expiring/time_to_live.hpp"
#include "freshet/api/state/value_column.hpp"

namespace freshet::detail {

/// ValueColumn's methods, for a value with a time to live.
template <class V>
class ExpiringValue final : public TimeToLive {
 public:
  explicit ExpiringValue(const TtlDeclaration& declaration)
      : ExpiringValue(declaration, declaration.add_column<Column>()) {}

  const V* find() {
    const Stamped<V>* held = column_.find();
    if (held == nullptr) return nullptr;
    const Timestamp now = this->now();
    if (!is_visible(held->stamp, now)) return nullptr;
    if (reading_renews(held->stamp, now) && !column_.is_lent()) {
      column_.upsert([&](Stamped<V>& read, bool /*fresh*/) { read.stamp = now; });
    }
    return &held->value;
  }

  void update(V&& value) {
    upsert([&](V& held, bool /*fresh*/) { held = std::move(value); });
  }

  template <class Function>
  auto upsert(Function&& function) {
    return column_.upsert([&](Stamped<V>& held, bool absent) {
      const Timestamp now = this->now();
      const bool fresh = absent || !is_visible(held.stamp, now);
      return function(renewed(held, now), fresh);
    });
  }

  void clear() {
    column_.clear();
    note_empty();
  }

 private:
  using Column = ValueColumn<Stamped<V>>;

  ExpiringValue(const TtlDeclaration& declaration, Column& column)
      : TimeToLive(declaration, column, Cleaning::prompt), column_(column) {}

  std::optional<Timestamp> clean(Timestamp now) override {
    if (column_.find() == nullptr) return std::nullopt;
    Survivors survivors(*this, now);
    if (!column_.upsert(
            [&](Stamped<V>& held, bool /*fresh*/) { return survivors.admit(held.stamp); }))
      column_.clear();
    return survivors.oldest();
  }

  Column& column_;
};

}  // namespace freshet::detail
