#pragma once

#include <string_view>

#include "freshet/api/types/codec.hpp"
#include "freshet/api/types/migration.hpp"
#include "freshet/api/types/type.hpp"
#include "freshet/engine/order/input_order.hpp"

namespace freshet::detail {

/// Lets records of type T wait in checkpoints, where they follow the rules of state.
template <class T>
engine::RowType row_type() {
  return {.descriptor = to_bytes(type_of<T>()),
          .convert_from = [](std::string_view stored) -> engine::RowType::Convert {
            return Migration(from_bytes<Type>(stored), type_of<T>());
          }};
}

}  // namespace freshet::detail
