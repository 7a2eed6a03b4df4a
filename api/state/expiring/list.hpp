#pragma once

#include <optional>
#include <utility>

#include "freshet/api/state/expiring/time_to_live.hpp"
#include "freshet/api/state/list_column.hpp"

namespace freshet::detail {

/// ListColumn's methods, for a list whose elements each have a time to live.
template <class T>
class ExpiringList final : public TimeToLive {
 public:
  explicit ExpiringList(const TtlDeclaration& declaration)
      : ExpiringList(declaration, declaration.add_column<Column>()) {}

  bool is_empty() {
    const Timestamp now = this->now();
    if (!may_hold_expired(now)) return column_.is_empty();
    bool empty = true;
    column_.scan(
        [&](const Stamped<T>& element) { return empty = !is_visible(element.stamp, now); });
    return empty;
  }

  void add(T&& element) {
    const Timestamp now = this->now();
    column_.add({now, std::move(element)});
    note_stamp(now);
  }

  template <class Function>
  void for_each(Function&& function) {
    const Timestamp now = this->now();
    bool renews = false;
    column_.for_each([&](const Stamped<T>& element) {
      renews |= reading_renews(element.stamp, now);
      if (is_visible(element.stamp, now)) function(element.value);
    });
    if (!renews || column_.is_lent()) return;
    column_.rewrite([&](Stamped<T>& element) {
      if (reading_renews(element.stamp, now)) element.stamp = now;
      return true;
    });
  }

  void clear() {
    column_.clear();
    note_empty();
  }

 private:
  using Column = ListColumn<Stamped<T>>;

  ExpiringList(const TtlDeclaration& declaration, Column& column)
      : TimeToLive(declaration, column, Cleaning::in_rounds), column_(column) {}

  std::optional<Timestamp> clean(Timestamp now) override {
    Survivors survivors(*this, now);
    column_.rewrite([&](Stamped<T>& element) { return survivors.admit(element.stamp); });
    return survivors.oldest();
  }

  Column& column_;
};

}  // namespace freshet::detail
