#include "freshet/api/windows/operators/triggered_windows.hpp"

#include <algorithm>
#include <format>
#include <optional>
#include <utility>

namespace freshet {
namespace detail {
namespace {

struct WindowTimer {
  Timestamp time;
  TimeWindow window;

  auto operator<=>(const WindowTimer&) const = default;
};

void check_assigned(const TimeWindow& window) {
  if (window.start < window.end) return;
  throw Error(std::format("the assigner gave a window from {} to {}, which is empty",
                          describe_time(window.start), describe_time(window.end)));
}

}  // namespace

/// The timers of a key's windows in one domain. The engine has only the key's alarm.
class TriggeredWindows::Timers {
 public:
  Timers(WindowRuntime& runtime, TimeDomain domain)
      : runtime_(runtime),
        domain_(domain),
        timers_(runtime.backend(), domain == TimeDomain::event_time
                                       ? "freshet.window-event-timers"
                                       : "freshet.window-processing-timers") {}

  void set(const WindowTimer& timer) {
    timers_.modify([&](State::View& view) {
      if (view.find(timer) == nullptr) view.insert(timer, {});
      runtime_.ring_by(view.head(), timer.time, domain_);
    });
  }

  void remove(const WindowTimer& timer) {
    timers_.modify([&](State::View& view) {
      if (State::Entry* entry = view.find(timer)) view.erase(entry);
      if (view.empty()) runtime_.cancel(view.head(), domain_);
    });
  }

  /// The alarm has rung. Takes the first timer, if that is due.
  std::optional<WindowTimer> pop(Timestamp time) {
    std::optional<WindowTimer> due;
    timers_.modify([&](State::View& view) {
      view.head() = {};
      if (State::Entry* first = view.first(); first != nullptr && first->key.time <= time) {
        due = first->key;
        view.erase(first);
      }
      if (const State::Entry* next = view.first()) {
        runtime_.ring_by(view.head(), next->key.time, domain_);
      }
    });
    return due;
  }

 private:
  using State = SortedState<WindowTimer, std::monostate, Alarm>;

  WindowRuntime& runtime_;
  TimeDomain domain_;
  State timers_;
};

TriggeredWindows::TriggeredWindows(WindowRuntime& runtime, PaneContents& contents,
                                   std::unique_ptr<AnyTrigger> trigger, bool merges)
    : runtime_(runtime),
      contents_(contents),
      trigger_(std::move(trigger)),
      merges_(merges),
      panes_(runtime.backend(), "freshet.panes") {}

TriggeredWindows::~TriggeredWindows() = default;

bool TriggeredWindows::add(const AnyRecord& record, Timestamp timestamp,
                           std::span<const TimeWindow> windows) {
  bool added = false;
  panes_.modify([&](Panes::View& view) {
    for (TimeWindow window : windows) {
      check_assigned(window);
      if (merges_) window = merge(view, window);
      if (runtime_.domain() == TimeDomain::event_time &&
          removal_time(window) <= runtime_.passed()) {
        continue;
      }
      added = true;
      Panes::Entry* entry = view.find(window);
      if (entry == nullptr) entry = open(view, window);
      contents_.add_to(entry->value, view.head());
      TriggerContext context(*this, window);
      obey(view, *entry, trigger_->on_element(record, timestamp, window, context));
    }
  });
  return added;
}

TriggeredWindows::Panes::Entry* TriggeredWindows::open(Panes::View& view, const TimeWindow& window,
                                                       const Pane& pane) {
  if (const Timestamp time = removal_time(window); time != end_of_time) {
    timers(runtime_.domain()).set({time, window});
  }
  return view.insert(window, pane);
}

TimeWindow TriggeredWindows::merge(Panes::View& view, TimeWindow window) {
  merged_.clear();
  const TimeWindow beyond{later_by(window.end, Duration(1)), no_timestamp};
  for (Panes::Entry* entry = view.before(beyond); entry != nullptr && entry->key.intersects(window);
       entry = view.previous(entry)) {
    merged_.push_back(entry->key);
    window = window.cover(entry->key);
  }
  if (merged_.empty() || merged_.front() == window) return window;
  std::ranges::reverse(merged_);

  Pane joined;
  for (const TimeWindow& old : merged_) {
    Panes::Entry* entry = view.find(old);
    if (joined.records == 0) {
      joined = entry->value;
    } else if (entry->value.records > 0) {
      contents_.merge(joined, entry->value);
    }
    view.erase(entry);
  }
  open(view, window, joined);

  OnMergeContext merge_context(*this, window, merged_);
  trigger_->on_merge(window, merge_context);
  for (const TimeWindow& old : merged_) {
    TriggerContext context(*this, old);
    trigger_->clear(old, context);
    if (const Timestamp time = removal_time(old); time != end_of_time) {
      timers(runtime_.domain()).remove({time, old});
    }
    runtime_.store().clear_window(old);
  }
  return window;
}

void TriggeredWindows::obey(Panes::View& view, Panes::Entry& entry, TriggerResult result) {
  Pane& pane = entry.value;
  if (is_fire(result) && pane.records > 0) contents_.fire_pane(entry.key, pane);
  if (is_purge(result) && pane.records > 0) contents_.purge(pane);
  // Nothing else would ever free the key.
  if (pane.records == 0 && entry.key == all_time) view.erase(&entry);
}

void TriggeredWindows::on_alarm(Timestamp time, TimeDomain domain) {
  const std::optional<WindowTimer> timer = timers(domain).pop(time);
  if (!timer) return;
  panes_.modify([&](Panes::View& view) { on_timer(view, domain, timer->time, timer->window); });
}

void TriggeredWindows::on_timer(Panes::View& view, TimeDomain domain, Timestamp time,
                                const TimeWindow& window) {
  Panes::Entry* entry = view.find(window);
  if (entry == nullptr && window == all_time) entry = open(view, window);
  if (entry == nullptr) return;  // The trigger left this timer behind.
  TriggerContext context(*this, window);
  obey(view, *entry,
       domain == TimeDomain::event_time ? trigger_->on_event_time(time, window, context)
                                        : trigger_->on_processing_time(time, window, context));
  if (!is_removal(domain, time, window)) return;

  obey(view, *entry, TriggerResult::purge);
  view.erase(entry);
  trigger_->clear(window, context);
  contents_.retire_window(window);
}

void TriggeredWindows::set_timer(TimeDomain domain, Timestamp time, const TimeWindow& window) {
  // A trigger that sets a timer from each timer would keep the job from ending.
  if (!runtime_.is_ending()) timers(domain).set({time, window});
}

void TriggeredWindows::delete_timer(TimeDomain domain, Timestamp time, const TimeWindow& window) {
  if (!is_removal(domain, time, window)) timers(domain).remove({time, window});
}

Timestamp TriggeredWindows::removal_time(const TimeWindow& window) const {
  if (runtime_.lateness() == longest_span) return end_of_time;
  return later_by(window.max_timestamp(), runtime_.lateness());
}

bool TriggeredWindows::is_removal(TimeDomain domain, Timestamp time,
                                  const TimeWindow& window) const {
  return domain == runtime_.domain() && time == removal_time(window) && time != end_of_time;
}

TriggeredWindows::Timers& TriggeredWindows::timers(TimeDomain domain) {
  auto& timers = domain == TimeDomain::event_time ? event_timers_ : processing_timers_;
  if (!timers) timers = std::make_unique<Timers>(runtime_, domain);
  return *timers;
}

}  // namespace detail

TriggerContext::TriggerContext(detail::TriggeredWindows& windows, const TimeWindow& window)
    : WindowState(windows.runtime().store(), window), windows_(&windows) {}

Timestamp TriggerContext::current_watermark() const { return windows_->runtime().watermark(); }
Timestamp TriggerContext::current_processing_time() const { return windows_->runtime().clock(); }
MetricGroup TriggerContext::metrics() const { return windows_->runtime().context().metrics(); }

void TriggerContext::register_event_time_timer(Timestamp time) {
  windows_->set_timer(TimeDomain::event_time, time, scope());
}
void TriggerContext::delete_event_time_timer(Timestamp time) {
  windows_->delete_timer(TimeDomain::event_time, time, scope());
}
void TriggerContext::register_processing_time_timer(Timestamp time) {
  windows_->set_timer(TimeDomain::processing_time, time, scope());
}
void TriggerContext::delete_processing_time_timer(Timestamp time) {
  windows_->delete_timer(TimeDomain::processing_time, time, scope());
}

}  // namespace freshet
