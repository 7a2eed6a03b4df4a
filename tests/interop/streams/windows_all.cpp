// The twin of all() in ../flink/Windows.java.

#include <cstdint>
#include <string>

#include "policies.hpp"

namespace freshet::interop {
namespace {

template <class Windows>
Outputs apply(const Job& job, const Windows& windows) {
  using Context = WindowContext<typename Windows::Window>;
  const auto list = [sorted = merges(job)](Context& context, const Iterable<Event>& events,
                                           Out& out) {
    out.collect(text(context.window()) + " " + ids(events, sorted));
  };
  const auto label = [](Context& context, const std::string& result, Out& out) {
    out.collect(text(context.window()) + " " + result);
  };
  const auto outputs = [](const auto& results) { return outputs_of(results, {"late"}); };
  const std::string function = job.text("function");
  if (function == "process") return outputs(windows.process(list));
  if (function == "aggregate_process") return outputs(windows.aggregate(Moments(), label));
  job.throw_unknown("function");
}

}  // namespace

Outputs window_all(const Job& job, const Inputs& inputs) {
  const DataStream<Event>& events = inputs[0];
  const auto use = [&](const auto& windows) { return apply(job, configured(job, windows)); };
  if (job.text("window") != "count") {
    return with_time_assigner(
        job, [&](const auto& assigner) { return use(events.window_all(assigner)); });
  }
  const std::int64_t size = job.number("size");
  return use(job.has("slide") ? events.count_window_all(size, job.number("slide"))
                              : events.count_window_all(size));
}

}  // namespace freshet::interop
