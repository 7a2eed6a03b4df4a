#include "freshet/api/broadcast/broadcast_functions.hpp"

#include "freshet/engine/base/error.hpp"

namespace freshet::detail {

void throw_nested_key_visit() {
  throw Error("for_each_key() and apply_to_keyed_state() cannot be called from inside either");
}

}  // namespace freshet::detail
