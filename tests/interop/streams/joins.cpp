// The twin of ../flink/Joins.java.

#include <format>
#include <string>

#include "policies.hpp"

namespace freshet::interop {
namespace {

std::string pair(const Event& left, const Event& right) {
  return text(left) + " with " + text(right);
}

/// Puts a join or a co-group into the job's windows, and applies `function` to them.
Outputs apply(const Job& job, const auto& joined, const auto& function) {
  return with_time_assigner(job, [&](const auto& assigner) {
    auto windows = joined.where(&Event::key).equal_to(&Event::key).window(assigner);
    if (job.text("trigger") == "count") windows = windows.trigger(CountTrigger::of(3));
    if (job.text("trigger") == "continuous") {
      windows = windows.trigger(ContinuousEventTimeTrigger::of(Duration(7)));
    }
    if (job.text("evictor") == "count") windows = windows.evictor(CountEvictor::of(2));
    return outputs_of(windows.allowed_lateness(job.duration("lateness")).apply(function));
  });
}

}  // namespace

Outputs join(const Job& job, const Inputs& inputs) {
  return apply(job, inputs[0].join(inputs[1]), &pair);
}

Outputs co_group(const Job& job, const Inputs& inputs) {
  return apply(
      job, inputs[0].co_group(inputs[1]),
      [sorted = merges(job)](const Iterable<Event>& left, const Iterable<Event>& right, Out& out) {
        out.collect(ids(left, sorted) + " " + ids(right, sorted));
      });
}

Outputs interval_join(const Job& job, const Inputs& inputs) {
  auto joined = inputs[0]
                    .key_by(&Event::key)
                    .interval_join(inputs[1].key_by(&Event::key))
                    .between(job.duration("lower"), job.duration("upper"))
                    .side_output_left_late_data(OutputTag<Event>("late_left"))
                    .side_output_right_late_data(OutputTag<Event>("late_right"));
  if (job.has("lower_exclusive")) joined = joined.lower_bound_exclusive();
  if (job.has("upper_exclusive")) joined = joined.upper_bound_exclusive();
  const auto timed_pair = [](const Event& left, const Event& right, JoinContext& context,
                             Out& out) {
    out.collect(std::format("{} left={} right={} time={}", pair(left, right),
                            millis(context.left_timestamp()), millis(context.right_timestamp()),
                            millis(context.timestamp())));
  };
  return outputs_of(joined.process(timed_pair), {"late_left", "late_right"});
}

}  // namespace freshet::interop
