#pragma once

#include <map>
#include <string>
#include <vector>

#include "freshet/api/api.hpp"
#include "script.hpp"

namespace freshet::interop {

using Inputs = std::vector<DataStream<Event>>;
/// A job's main and side outputs by name, as text.
using Outputs = std::map<std::string, DataStream<std::string>>;

// The jobs, each with a twin in ../flink/.
Outputs window(const Job& job, const Inputs& inputs);
Outputs window_all(const Job& job, const Inputs& inputs);
Outputs join(const Job& job, const Inputs& inputs);
Outputs co_group(const Job& job, const Inputs& inputs);
Outputs interval_join(const Job& job, const Inputs& inputs);
Outputs rolling(const Job& job, const Inputs& inputs);
Outputs folding_state(const Job& job, const Inputs& inputs);
Outputs co_process(const Job& job, const Inputs& inputs);
Outputs broadcast(const Job& job, const Inputs& inputs);
Outputs keyed_broadcast(const Job& job, const Inputs& inputs);

}  // namespace freshet::interop
