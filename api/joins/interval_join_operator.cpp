#include "freshet/api/joins/interval_join_operator.hpp"

#include <format>

#include "freshet/engine/base/error.hpp"

namespace freshet::detail {

void throw_join_needs_timestamps(std::size_t input) {
  throw Error(
      std::format("an interval join needs timestamps, and a record of its {} stream has none: give "
                  "that stream a WatermarkStrategy",
                  input == 0 ? "left" : "right"));
}

}  // namespace freshet::detail
