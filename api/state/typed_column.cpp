#include "freshet/api/state/typed_column.hpp"

#include <format>

#include "freshet/engine/base/error.hpp"

namespace freshet::detail {

Reading reading_of(const engine::StateFormat& stored, const engine::StateFormat& declared) {
  Reading reading{.stamps = stored.stamps};
  if (stored.value_type != declared.value_type) {
    reading.migration = migration_of(stored.name, stored.value_type, declared.value_type);
  }
  return reading;
}

void throw_changed_while_lent(std::string_view state) {
  throw Error(std::format("the state '{}' cannot be changed from inside its own for_each or modify",
                          state));
}

void throw_missing_element(std::string_view state) {
  throw Error(std::format("the stored state '{}' is damaged: a part of it is missing", state));
}

}  // namespace freshet::detail
