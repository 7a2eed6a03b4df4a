#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <span>
#include <type_traits>
#include <utility>

#include "freshet/api/operators/records.hpp"
#include "freshet/engine/graph/job_graph.hpp"

namespace freshet::detail {

[[noreturn]] void throw_no_such_partition(std::int64_t chosen, std::uint32_t count);

template <class T, class Partitioner, class Selector>
engine::Partitioner make_partitioner(Partitioner partitioner, Selector selector) {
  static_assert(std::invocable<Selector&, const T&>,
                "partition_custom() takes a key: a member pointer, or a function of (const T&).");
  using Key = std::invoke_result_t<Selector&, const T&>;
  static_assert(std::is_invocable_r_v<std::int64_t, Partitioner&, Key, int>,
                "A partitioner is a function int(const Key&, int subtasks).");
  return [partitioner = std::move(partitioner), selector = std::move(selector)](
             const engine::Batch& batch, std::uint32_t count,
             std::span<std::uint32_t> targets) mutable {
    auto target = targets.begin();
    for (const T& row : static_cast<const Records<T>&>(batch).rows) {
      const auto chosen = static_cast<std::int64_t>(
          partitioner(std::invoke(selector, row), static_cast<int>(count)));
      if (chosen < 0 || std::cmp_greater_equal(chosen, count)) [[unlikely]]
        throw_no_such_partition(chosen, count);
      *target++ = static_cast<std::uint32_t>(chosen);
    }
  };
}

}  // namespace freshet::detail
