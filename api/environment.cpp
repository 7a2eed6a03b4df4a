#include "freshet/api/environment.hpp"

#include <format>
#include <limits>

#include <boost/scope/defer.hpp>

#include "freshet/api/job/execution_plan.hpp"
#include "freshet/api/job/properties.hpp"
#include "freshet/engine/config/options.hpp"

namespace freshet {

Environment::Environment(EnvironmentSetup setup)
    : graph_(std::make_shared<engine::JobGraph>(std::move(setup.config))),
      arguments_(std::move(setup.arguments)),
      replayed_(std::move(setup.shipped)),
      parameters_(arguments_, setup.for_help),
      for_help_(setup.for_help) {
  graph_->parameters = std::make_shared<const Parameters>(parameters_.for_functions());
  for (const std::string& path : setup.parameter_files) load_parameters(path);
}

const std::vector<std::string>& Environment::arguments() const {
  refuse_for_help();
  return arguments_;
}

const Parameters& Environment::parameters() {
  uses_parameters_ = true;
  return parameters_;
}

const Parameters& Environment::load_parameters(const std::string& path) {
  if (inside_once_) throw Error("load_parameters() cannot be called in once(), which workers skip");
  if (!for_help_) {
    parameters_.add_properties(ship([&] { return detail::read_properties_file(path); }), path);
  }
  return parameters();
}

Environment& Environment::set_parallelism(std::int64_t parallelism) {
  config().set(options::parallelism.key, std::to_string(engine::checked_parallelism(parallelism)));
  return *this;
}

Environment& Environment::enable_checkpointing(Duration interval) {
  config().set(options::checkpoint_interval.key, std::format("{}ms", interval.count()));
  return *this;
}

Environment& Environment::disable_operator_chaining() {
  config().set(options::chaining.key, "false");
  return *this;
}

OperatorStream<std::int64_t> Environment::from_sequence(std::int64_t first, std::int64_t last) {
  if (first > last) {
    throw Error(std::format("from_sequence({}, {}) starts after its end", first, last));
  }
  const auto base = static_cast<std::uint64_t>(first);
  const std::uint64_t steps = static_cast<std::uint64_t>(last) - base;
  if (steps == std::numeric_limits<std::uint64_t>::max()) {
    throw Error("from_sequence() gives at most 2^64 - 1 numbers");
  }
  const auto number = [base](std::uint64_t i) { return static_cast<std::int64_t>(base + i); };
  return from_source(GeneratorSource(steps + 1, number), "Sequence");
}

std::string Environment::get_execution_plan() const {
  return detail::plan_as_json(engine::compile(*graph_));
}

std::string Environment::explain() const { return detail::plan_as_text(engine::compile(*graph_)); }

JobResult Environment::execute() {
  refuse_for_help();
  check_parameters();
  return detail::execute(*graph_);
}

JobResult Environment::execute(std::string_view job_name) {
  config().set(options::job_name.key, job_name);
  return execute();
}

engine::JobGraph Environment::compile() const {
  check_parameters();
  return engine::compile(*graph_);
}

void Environment::refuse_for_help() const {
  if (for_help_) throw Error("the job is being built only for its help");
}

void Environment::check_parameters() const {
  // The client has checked them, and a worker does not see what once() asked for.
  if (uses_parameters_ && !replayed_) parameters_.reject_unknown();
}

std::string Environment::ship(const std::function<std::string()>& compute) {
  // A worker skips the outer call, so an inner one must not take a place among the results.
  if (inside_once_) return compute();
  std::vector<std::string>& shipped = graph_->shipped;
  if (!replayed_) {
    inside_once_ = true;
    BOOST_SCOPE_DEFER[&] { inside_once_ = false; };
    return shipped.emplace_back(compute());
  }
  if (shipped.size() == replayed_->size()) {
    throw Error(
        "the job calls once() or from_collection() more often in a worker than in the client; "
        "building it may depend only on arguments and config");
  }
  return shipped.emplace_back(std::move((*replayed_)[shipped.size()]));
}

}  // namespace freshet
