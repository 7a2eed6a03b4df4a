#include "freshet/api/windows/functions/aggregations.hpp"

#include "freshet/engine/base/error.hpp"

namespace freshet::detail {

void throw_sum_overflow() {
  throw Error("a sum() has overflowed its integer type: give the field a wider one");
}

}  // namespace freshet::detail
