#pragma once

#include <cstddef>
#include <cstdint>
#include <istream>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "freshet/engine/base/error.hpp"
#include "freshet/engine/base/time.hpp"

namespace freshet::interop {

/// A script's record. Its id is the number of its step.
struct Event {
  std::int64_t key = 0;
  std::int64_t value = 0;
  std::int64_t id = 0;
};

/// A record if there is an event, and otherwise a watermark.
struct Step {
  std::size_t input = 0;
  Timestamp time;
  std::optional<Event> event;
};

/// The options that describe a script's job. One that is absent is empty, or zero.
class Job {
 public:
  explicit Job(std::string line);

  [[nodiscard]] bool has(const std::string& name) const { return options_.contains(name); }
  [[nodiscard]] std::string text(const std::string& name) const;
  [[nodiscard]] std::int64_t number(const std::string& name) const;
  [[nodiscard]] Duration duration(const std::string& name) const { return Duration(number(name)); }
  [[noreturn]] void throw_unknown(const std::string& name) const;

 private:
  std::string line_;
  std::map<std::string, std::string> options_;
};

struct Script {
  Job job;
  std::size_t inputs = 1;
  std::vector<Step> steps;
};

/// ../scripts.py describes the format.
std::vector<Script> read_scripts(std::istream& in);

}  // namespace freshet::interop
