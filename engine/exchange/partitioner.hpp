#pragma once

#include <cstdint>
#include <vector>

#include "freshet/engine/graph/job_graph.hpp"

namespace freshet::engine {

/// What divides an edge's rows for one producer. `seed` varies where turns and draws begin.
/// Not for a broadcast, which divides nothing.
Partitioner make_partitioner(const Edge& edge, std::uint64_t seed);

/// The subtasks at one end of an edge, of `others` in all, that have a channel with `subtask`, of
/// `own` at the other end.
std::vector<std::uint32_t> counterparts(Exchange exchange, std::uint32_t subtask, std::uint32_t own,
                                        std::uint32_t others);

}  // namespace freshet::engine
