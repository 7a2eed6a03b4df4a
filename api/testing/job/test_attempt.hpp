#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "freshet/api/testing/platform/manual_platform.hpp"
#include "freshet/engine/base/error.hpp"
#include "freshet/engine/master/task_table.hpp"
#include "freshet/engine/worker/deployment.hpp"

namespace freshet::testing {

/// One worker with all of a job's slots, and what it has reported. It stands in for the master,
/// which would checkpoint and restart by itself. Nothing here runs the worker's tasks.
class TestAttempt final : engine::WorkerHost {
 public:
  /// By name, summed over operators and subtasks.
  struct Metrics {
    std::map<std::string, std::int64_t, std::less<>> counters;
    std::map<std::string, double, std::less<>> gauges;
  };

  TestAttempt(ManualPlatform& platform, engine::JobGraph compiled, std::uint64_t number,
              const proto::Checkpoint* restored, std::vector<std::string>& printed);
  TestAttempt(const TestAttempt&) = delete;
  TestAttempt& operator=(const TestAttempt&) = delete;
  ~TestAttempt() override;

  /// Interrupts the tasks and unwinds them.
  void stop();

  void trigger(CheckpointId id) { worker_->trigger(id); }
  /// Takes the checkpoint once all tasks have their part, and tells them that it is complete.
  proto::Checkpoint complete(CheckpointId id, bool last);

  [[nodiscard]] const engine::TaskTable& tasks() const { return tasks_; }
  [[nodiscard]] const std::optional<Error>& failure() const { return failure_; }
  [[nodiscard]] MemoryBudget& memory() const { return worker_->job().memory; }
  /// As they are now, or were when it stopped.
  const Metrics& metrics();

 private:
  void send(proto::FromWorker message) override;
  void record(const proto::Metrics& report);
  void send_frame(const std::string& address, std::string frame) override;
  void print(std::string_view lines) override;

  ManualPlatform& platform_;
  engine::JobGraph graph_;
  proto::JobPlan plan_;
  engine::TaskTable tasks_;
  std::vector<std::string>& printed_;
  std::optional<Error> failure_;
  Metrics metrics_;
  std::unique_ptr<engine::Deployment> worker_;
};

}  // namespace freshet::testing
