#include "script.hpp"

#include <algorithm>
#include <sstream>
#include <utility>

namespace freshet::interop {
namespace {

Step parse_step(const std::string& line, std::int64_t id) {
  std::istringstream words(line);
  std::string kind;
  Step step;
  std::int64_t time = 0;
  words >> kind >> step.input >> time;
  step.time = Timestamp(Duration(time));
  if (kind == "record") {
    Event& event = step.event.emplace(Event{.id = id});
    words >> event.key >> event.value;
  }
  return step;
}

}  // namespace

Job::Job(std::string line) : line_(std::move(line)) {
  std::istringstream words(line_);
  for (std::string name; std::getline(words, name, '=');) std::getline(words, options_[name], ' ');
}

std::string Job::text(const std::string& name) const { return has(name) ? options_.at(name) : ""; }

std::int64_t Job::number(const std::string& name) const {
  return has(name) ? std::stoll(text(name)) : 0;
}

void Job::throw_unknown(const std::string& name) const {
  throw Error("unknown " + name + " in " + line_);
}

std::vector<Script> read_scripts(std::istream& in) {
  std::vector<Script> scripts;
  for (std::string line; std::getline(in, line);) {
    if (line.starts_with("job=")) {
      scripts.push_back({.job = Job(line)});
    } else {
      Script& script = scripts.back();
      script.steps.push_back(parse_step(line, std::ssize(script.steps)));
      script.inputs = std::max(script.inputs, script.steps.back().input + 1);
    }
  }
  return scripts;
}

}  // namespace freshet::interop
