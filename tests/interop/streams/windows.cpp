// The twin of ../flink/Windows.java.

#include <concepts>
#include <cstdint>
#include <cstdlib>
#include <format>
#include <string>

#include "policies.hpp"

namespace freshet::interop {
namespace {

template <class W>
std::string label(std::int64_t key, const WindowContext<W>& context) {
  return std::format("key={} window={} watermark={} ", key, text(context.window()),
                     millis(context.current_watermark()));
}

/// Lists a window's ids, or else numbers the firings of each window and key, to show their order.
template <class W>
auto describe(const Job& job) {
  return [lists = job.text("function") == "process", sorted = merges(job)](
             std::int64_t key, WindowContext<W>& context, const Iterable<Event>& events, Out& out) {
    if (lists) {
      out.collect(label(key, context) + ids(events, sorted));
      return;
    }
    const auto of_window = context.window_state().template value_state<std::int64_t>("of window");
    const auto of_key = context.global_state().template value_state<std::int64_t>("of key");
    out.collect(std::format("{}of_window={} of_key={}", label(key, context), increment(of_window),
                            increment(of_key)));
  };
}

template <class T, class W>
void label_result(std::int64_t key, WindowContext<W>& context, const Iterable<T>& results,
                  Out& out) {
  for (const T& result : results) out.collect(label(key, context) + text(result));
}

/// Each pair of an assigner and a function takes a second or so to compile. Sliding windows reach
/// the most operators, so they alone take every function.
template <class Assigner>
Outputs apply(const Job& job, const WindowedStream<Event, std::int64_t, Assigner>& windows) {
  using W = Assigner::Window;
  const auto outputs = [](const auto& results) { return outputs_of(results, {"late"}); };
  const std::string function = job.text("function");
  if (function == "process" || function == "count_firings") {
    return outputs(windows.process(describe<W>(job)));
  }
  if (function == "aggregate_process") {
    return outputs(
        windows.template aggregate<std::string>(Moments(), &label_result<std::string, W>));
  }
  if (function == "reduce") return outputs(windows.reduce(&add));
  if (function == "chain") return outputs(windows.reduce(&chain));
  if constexpr (std::same_as<Assigner, SlidingEventTimeWindows>) {
    if (function == "aggregate") return outputs(windows.aggregate(Moments()));
    if (function != "reduce_process") return outputs(reduce_by_field(job, windows));
    return outputs(
        windows.template reduce<std::string>(commutative(&add), &label_result<Event, W>));
  } else {
    if (!function.ends_with("min_by")) job.throw_unknown("function");
    return outputs(windows.min_by(&Event::value, function == "min_by"));
  }
}

Duration dynamic_gap(const Event& event) { return Duration(1 + std::abs(event.value) % 16); }

}  // namespace

Outputs window(const Job& job, const Inputs& inputs) {
  const auto events = inputs[0].key_by(&Event::key);
  const auto use = [&](const auto& assigner) {
    return apply(job, configured(job, events.window(assigner)));
  };
  const std::string window = job.text("window");
  if (window == "global") return use(GlobalWindows::create());
  if (window == "dynamic_session")
    return use(EventTimeSessionWindows::with_dynamic_gap(&dynamic_gap));
  if (window != "count") return with_time_assigner(job, use);
  const std::int64_t size = job.number("size");
  return apply(job,
               configured(job, job.has("slide") ? events.count_window(size, job.number("slide"))
                                                : events.count_window(size)));
}

}  // namespace freshet::interop
