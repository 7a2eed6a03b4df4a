#pragma once

#include <functional>
#include <string_view>

#include "freshet/runtime/version.hpp"

namespace freshet {

class Environment;

/// Describes a job. On a cluster it is called in the client and again in every worker, so what it
/// builds may depend only on env.arguments(), the config and env.once().
using JobBuilder = std::function<void(Environment&)>;

/// The whole of a job's main(): runs the job in this process, or serves `freshet run` if that
/// started the process. It takes --conf, -D, -p, --parameters, --resume, --fresh, --plan and --help
/// from the command line, up to a "--", and leaves the rest as env.parameters() and
/// env.arguments().
///
/// It throws nothing. The result is the exit code: 0 once the job has finished, 1 after an error,
/// which it prints, 2 for a wrong command line, and 130 after SIGINT or SIGTERM. `built_for` is
/// filled in by the compiler, which is how a cluster learns of a job built for another release.
int run(int argc, char** argv, const JobBuilder& builder, std::string_view built_for = version);

}  // namespace freshet
