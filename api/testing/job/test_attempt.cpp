#include "freshet/api/testing/job/test_attempt.hpp"

#include <ranges>
#include <utility>

#include "freshet/api/testing/job/test_job.hpp"
#include "freshet/engine/control/failure.hpp"
#include "freshet/engine/master/job_master.hpp"

namespace freshet::testing {

TestAttempt::TestAttempt(ManualPlatform& platform, engine::JobGraph compiled, std::uint64_t number,
                         const proto::Checkpoint* restored, std::vector<std::string>& printed)
    : platform_(platform),
      graph_(std::move(compiled)),
      plan_(engine::to_plan(graph_)),
      tasks_(plan_),
      printed_(printed) {
  proto::Deploy deploy;
  deploy.set_job_id("test");
  deploy.set_attempt(number);
  deploy.set_checkpoint_uri(ManualPlatform::memory_uri);
  proto::Deploy::Peer& self = *deploy.add_peers();
  for (std::uint32_t slot = 0; slot < engine::slots_needed(plan_); ++slot) self.add_slots(slot);
  if (restored != nullptr) *deploy.mutable_restored() = *restored;

  worker_ = std::make_unique<engine::Deployment>(platform, graph_, static_cast<WorkerHost&>(*this),
                                                 "", std::move(deploy));
  worker_->start();
}

TestAttempt::~TestAttempt() { stop(); }

void TestAttempt::stop() {
  if (!worker_) return;
  worker_->report_metrics();
  platform_.call_on_fiber([this] { worker_.reset(); });
}

proto::Checkpoint TestAttempt::complete(CheckpointId id, bool last) {
  worker_->complete(id, last);
  proto::Checkpoint checkpoint = tasks_.take_checkpoint();
  checkpoint.set_id(id);
  return checkpoint;
}

const TestAttempt::Metrics& TestAttempt::metrics() {
  if (worker_) worker_->report_metrics();
  return metrics_;
}

void TestAttempt::record(const proto::Metrics& report) {
  metrics_ = {};
  metrics_.counters.emplace(TestJob::spilled_keys, memory().spilled_keys());
  for (const auto& task : report.tasks()) {
    for (const auto& op : task.operators()) {
      for (const proto::Metric& metric : op.metrics()) {
        if (metric.has_counter()) metrics_.counters[metric.name()] += metric.counter();
        if (metric.has_gauge()) metrics_.gauges[metric.name()] += metric.gauge();
      }
    }
  }
}

void TestAttempt::send(proto::FromWorker message) {
  if (message.has_progress()) {
    tasks_.record(message.progress());
  } else if (message.has_snapshot()) {
    tasks_.record(std::move(*message.mutable_snapshot()));
  } else if (message.has_metrics() && worker_) {
    record(message.metrics());
  } else if (message.has_failure() && !failure_) {
    failure_ = engine::from_failure(message.failure());
  }
}

void TestAttempt::send_frame(const std::string& /*address*/, std::string frame) {
  worker_->router().receive(std::move(frame));
}

void TestAttempt::print(std::string_view lines) {
  if (lines.ends_with('\n')) lines.remove_suffix(1);
  if (lines.empty()) printed_.emplace_back();
  for (const auto line : std::views::split(lines, '\n'))
    printed_.emplace_back(std::from_range, line);
}

}  // namespace freshet::testing
