#include "tests/sim/sweep.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <format>
#include <map>
#include <random>
#include <set>
#include <span>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "freshet/engine/checkpoint/folder.pb.h"
#include "freshet/engine/checkpoint/metadata_file.hpp"
#include "freshet/engine/checkpoint/state_files.hpp"
#include "tests/sim/cluster.hpp"

namespace freshet::sim {
namespace {

constexpr auto strike_names = std::to_array<std::string_view>(
    {"crash_master", "crash_worker", "crash_everything", "fail_write"});

template <class... Args>
void expect(bool holds, std::format_string<Args...> violation, Args&&... args) {
  if (!holds) throw std::runtime_error(std::format(violation, std::forward<Args>(args)...));
}

/// The id of each key's entry.
using Output = std::map<std::int64_t, std::int64_t>;

Output check_visible(const Subject& subject, Files& files, const Output& before) {
  Output output;
  for (const std::string& line : subject.read(files)) {
    std::int64_t key = 0;
    std::int64_t id = 0;
    std::istringstream(line) >> key >> id;
    const std::string right = to_line(subject.model.at(static_cast<std::size_t>(id - 1)));
    expect(line == right, "wrong: '{}' instead of '{}'", line, right);
    expect(output.emplace(key, id).second, "repeated: '{}'", line);
  }
  for (const auto& [key, id] : before) {
    expect(output.contains(key) && output[key] >= id, "shrunk: entry {} is gone again", id);
  }
  return output;
}

void check_complete(const Subject& subject, const Output& output) {
  for (const Entry& entry : subject.model) {
    expect(output.contains(entry.key) && output.at(entry.key) >= entry.id, "lost: '{}'",
           to_line(entry));
  }
}

/// The folder must hold the closing record, the retained checkpoints, their files, and no more.
void check_checkpoint_files(Files& files, const std::string& uri) {
  const auto storage = open_memory_storage(files, uri);
  std::set<std::string> needed;
  for (const StorageEntry& entry : storage->list("log")) {
    const auto closing = engine::read_metadata<proto::LogRecord>(*storage, "log/" + entry.name);
    if (!closing->finished()) continue;
    needed.insert(std::format("{}/log/{}", uri, entry.name));
    for (const std::uint64_t id : closing->retained()) {
      needed.insert(std::format("{}/log/{}", uri, id));
      const auto record =
          engine::read_metadata<proto::LogRecord>(*storage, std::format("log/{}", id));
      for (const std::string& path : engine::shared_paths(record.value().checkpoint())) {
        needed.insert(std::format("{}/{}", uri, path));
      }
    }
  }
  for (const std::string& path : needed) expect(files.contains(path), "deleted: {}", path);
  for (const auto& [path, content] : files) {
    expect(!path.starts_with(uri) || needed.contains(path), "orphan: {}", path);
  }
}

class TrialRun {
 public:
  TrialRun(const Subject& subject, std::uint64_t seed, const std::vector<Fault>& faults)
      : subject_(subject), faults_(faults), world_(seed) {
    if (!subject.stalls) return;
    world_.stall = std::chrono::milliseconds(400);
    options_.zombie_life = std::chrono::seconds(2);
  }

  Trial run() && {
    try {
      simulate();
      check();
    } catch (const std::exception& error) {
      trial_.violation = error.what();
    }
    trial_.trace_hash = world_.scheduler.trace_hash();
    return std::move(trial_);
  }

 private:
  void simulate() {
    world_.run([&] {
      Cluster cluster(world_, subject_.graph, options_);
      world_.on_point = [&](const Point& point) { pass(point, cluster); };
      const engine::JobStatus status = cluster.run();
      trial_.restores = cluster.restores();
      expect(status.state == engine::JobState::finished, "failed: {}",
             status.failure ? status.failure->what() : "");
    });
  }

  void pass(const Point& point, Cluster& cluster) {
    trial_.points.emplace_back(point.node.name(), point.effect, point.after, point.what);
    const bool is_write = point.effect == Point::Effect::write;
    if (is_write && point.after && subject_.publishes(point.what)) sights_.push_back(world_.files);

    if (trial_.struck.size() == faults_.size()) return;
    const Fault& fault = faults_[trial_.struck.size()];
    if (passed_++ < fault.skip || (fault.strike == Strike::fail_write && !is_write)) return;
    passed_ = 0;
    trial_.struck.push_back(trial_.points.size() - 1);
    switch (fault.strike) {
      case Strike::crash_master:
        cluster.crash_master();
        break;
      case Strike::crash_worker:
        cluster.crash_worker(point.node);
        break;
      case Strike::crash_everything:
        cluster.crash_everything();
        break;
      case Strike::fail_write:
        throw TransientError("a write failed");
    }
  }

  void check() {
    Output output;
    for (Files& files : sights_) output = check_visible(subject_, files, output);
    check_complete(subject_, check_visible(subject_, world_.files, output));
    if (subject_.stalls) return;
    if (subject_.check_end) subject_.check_end(world_.files);
    check_checkpoint_files(world_.files, options_.checkpoint_uri);
  }

  const Subject& subject_;
  const std::vector<Fault>& faults_;
  ClusterOptions options_;
  World world_;
  Trial trial_;
  std::size_t passed_ = 0;
  /// The files after each write that readers may notice.
  std::vector<Files> sights_;
};

using Plan = std::vector<Fault>;

/// Adds a plan for each way to strike at each of `points`, after the faults of `earlier`.
void plan_strikes(const Plan& earlier, std::span<const Passed> points, std::vector<Plan>& plans) {
  for (const Strike strike :
       {Strike::crash_master, Strike::crash_worker, Strike::crash_everything, Strike::fail_write}) {
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (strike == Strike::fail_write && points[i].effect != Point::Effect::write) continue;
      plans.emplace_back(earlier).emplace_back(i, strike);
    }
  }
}

std::size_t index_of(std::span<const Passed> points, std::string_view what) {
  const auto found = std::ranges::find_if(
      points, [&](const Passed& point) { return point.after && point.what == what; });
  expect(found != points.end(), "the run has no point '{}'", what);
  return static_cast<std::size_t>(found - points.begin());
}

}  // namespace

Trial run_trial(const Subject& subject, std::uint64_t seed, const std::vector<Fault>& faults) {
  return TrialRun(subject, seed, faults).run();
}

std::string describe(std::uint64_t seed, const std::vector<Fault>& faults, const Trial& trial) {
  std::string text =
      std::format("{}\nwith seed {}", trial.violation.value_or("no violation"), seed);
  for (std::size_t i = 0; i < trial.struck.size(); ++i) {
    const Passed& point = trial.points[trial.struck[i]];
    text += std::format("\nand the fault {{{}, {}}}, {} '{}' on {}", faults[i].skip,
                        strike_names.at(std::to_underlying(faults[i].strike)),
                        point.after ? "after" : "before", point.what, point.node);
  }
  return text;
}

std::optional<std::string> sweep(const Subject& subject, const SweepOptions& options) {
  const Trial clean = run_trial(subject, options.seed, {});
  if (clean.violation) return describe(options.seed, {}, clean);
  std::vector<Plan> plans;
  plan_strikes({}, clean.points, plans);

  const Plan crash{{index_of(clean.points, "put /checkpoints/log/2"), Strike::crash_everything}};
  const Trial recovered = run_trial(subject, options.seed, crash);
  if (recovered.violation) return describe(options.seed, crash, recovered);
  const auto afterwards = std::span(recovered.points).subspan(recovered.struck.at(0) + 1);
  plan_strikes(crash, afterwards.first(index_of(afterwards, "to worker: complete")), plans);

  for (std::size_t i = options.seed % options.stride; i < plans.size(); i += options.stride) {
    Trial trial = run_trial(subject, options.seed, plans[i]);
    if (!trial.violation && trial.struck.size() != plans[i].size()) {
      trial.violation = "a fault did not strike, so the run did not repeat the recorded one";
    }
    if (trial.violation) return describe(options.seed, plans[i], trial);
    if (options.on_trial) options.on_trial(trial);
  }
  return std::nullopt;
}

std::optional<std::string> scatter(const Subject& subject, std::uint64_t seeds) {
  const std::size_t longest_gap = run_trial(subject, 0, {}).points.size() / 2;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    std::mt19937_64 random(seed);
    Plan faults(6);
    for (Fault& fault : faults) {
      fault = {random() % longest_gap, static_cast<Strike>(random() % strike_names.size())};
    }
    const Trial trial = run_trial(subject, seed, faults);
    if (trial.violation) return describe(seed, faults, trial);
  }
  return std::nullopt;
}

}  // namespace freshet::sim
