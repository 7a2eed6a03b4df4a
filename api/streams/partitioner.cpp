#include "freshet/api/streams/partitioner.hpp"

#include <format>

#include "freshet/engine/base/error.hpp"

namespace freshet::detail {

void throw_no_such_partition(std::int64_t chosen, std::uint32_t count) {
  throw Error(std::format("the partitioner chose subtask {}, but they are numbered 0 to {}", chosen,
                          count - 1));
}

}  // namespace freshet::detail
