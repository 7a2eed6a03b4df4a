#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "freshet/api/streams/keyed_stream.hpp"
#include "freshet/api/windows/functions/emitters.hpp"
#include "freshet/api/windows/window_plan.hpp"

namespace freshet {

namespace detail {

template <class A, class T>
concept AssignerOf = std::derived_from<A, WindowAssigner<A::time_domain>> &&
                     requires(const A& assigner, const T& value, std::vector<TimeWindow>& windows) {
                       assigner.assign_windows(value, Timestamp(), windows);
                     };

/// The methods of WindowedStream, which has one `Key`, and of AllWindowedStream, whose functions
/// have none. Each setter returns a changed copy.
template <class T, class Assigner, class... Key>
class Windowed : public Aggregations<T> {
  static_assert(AssignerOf<Assigner, T>,
                "window() takes a stock assigner, or a WindowAssigner with a const "
                "assign_windows(const T&, Timestamp, std::vector<TimeWindow>&).");

 public:
  using Window = Assigner::Window;

  /// Replaces the assigner's trigger with a stock one, a Trigger, or
  /// `TriggerResult(const T&, Timestamp, const Window&, TriggerContext&)`.
  template <class Self, class F>
  [[nodiscard]] Self trigger(this Self self, F trigger) {
    if constexpr (TriggerOf<F, T, Window>) {
      self.plan_.trigger = trigger_factory<T>(std::move(trigger));
    } else if constexpr (std::is_invocable_r_v<TriggerResult, F&, const T&, Timestamp,
                                               const Window&, TriggerContext&>) {
      self.plan_.trigger = trigger_factory<T>(LambdaTrigger<T, Window, F>(std::move(trigger)));
    } else {
      static_assert(false,
                    "trigger() takes a stock trigger, a Trigger<T, Window>, or a function "
                    "TriggerResult(const T&, Timestamp, const Window&, TriggerContext&).");
    }
    self.plan_.counts.reset();
    return self;
  }

  /// A stock evictor, an Evictor, or `void(EvictableRecords<T>&)` to come before the function.
  /// Windows then keep all their records, and reduce or aggregate them each time they fire.
  template <class Self, class F>
  [[nodiscard]] Self evictor(this Self self, F evictor) {
    if constexpr (requires(EvictableRecords<T>& records, F::Window window, EvictorContext context) {
                    requires Serves<typename F::Window, Window>;
                    evictor.evict_before(records, window, context);
                  }) {
      self.plan_.evictor = [evictor = std::move(evictor)](bool after, EvictableRecords<T>& records,
                                                          const TimeWindow& window,
                                                          EvictorContext& context) mutable {
        const auto own_window = window_as<typename F::Window>(window);
        if (after) {
          evictor.evict_after(records, own_window, context);
        } else {
          evictor.evict_before(records, own_window, context);
        }
      };
      self.plan_.counts.reset();
      return self;
    } else if constexpr (std::invocable<F&, EvictableRecords<T>&>) {
      return std::move(self).evictor(StockEvictor{std::move(evictor), false});
    } else {
      static_assert(false,
                    "evictor() takes a stock evictor, an Evictor<T, Window>, or a function "
                    "(EvictableRecords<T>&).");
    }
  }

  /// Keeps an event-time window for this long after it is due. Each record that it gets meanwhile
  /// fires it again.
  template <class Self>
  [[nodiscard]] Self allowed_lateness(this Self self, Duration lateness) {
    require_not_negative(lateness, "the allowed lateness");
    if (Assigner::time_domain == TimeDomain::event_time) self.plan_.settings.lateness = lateness;
    return self;
  }

  /// Sends the records that are too late for all their windows to the result's side output.
  template <class Self>
  [[nodiscard]] Self side_output_late_data(this Self self, const OutputTag<T>& tag) {
    self.plan_.settings.late_output = tag;
    // Putting the input in order removes late records before they reach the windows.
    StreamNode& input = self.plan_.input;
    if (input.order) input = input.with_late_output(tag.name());
    return self;
  }

  /// `T(T so_far, T value)` or a ReduceFunction, perhaps inside commutative(). A `step`, which is
  /// what process() or apply() takes, gets the result. If it is a lambda, it may take the result
  /// itself in place of an Iterable of one.
  template <class Given = void, class F, class... Step>
  auto reduce(F function, Step... step) const {
    if constexpr (is_reduce_function<F, T>) {
      return add_fold<Given>(ReduceFold<T, F>(std::move(function)), std::move(step)...);
    } else {
      static_assert(false, "reduce() takes a function T(T, T) or a ReduceFunction<T>.");
    }
  }

  /// An AggregateFunction, and perhaps a step for its result, as in reduce().
  template <class Given = void, class F, class... Step>
  auto aggregate(F function, Step... step) const {
    if constexpr (!requires {
                    requires Aggregate<F> && std::convertible_to<T, typename F::Input>;
                  }) {
      static_assert(false, "aggregate() takes an AggregateFunction<T, Acc, Out>.");
    } else if constexpr (Assigner::merges_windows && !MergingAggregate<F>) {
      static_assert(false,
                    "Sessions merge, so their AggregateFunction needs a public "
                    "void merge(Acc& into, const Acc& other).");
    } else {
      return add_fold<Given>(AggregateFold<T, F>(std::move(function)), std::move(step)...);
    }
  }

  /// `void(const Key&, WindowContext<Window>&, const Iterable<T>&, Collector<Out>&)`, or a
  /// ProcessWindowFunction or ProcessAllWindowFunction.
  template <class Given = void, class F>
  auto process(F function) const {
    using Out = Collected<Given, F>;
    if constexpr (ProcessesWindows<F, const Iterable<T>&, Out, Window, Key...>) {
      return add_function<CallForm{}, Out, T>(NoFold(), std::move(function));
    } else {
      static_assert(false,
                    "process() on windows takes a function (const Key&, WindowContext<Window>&, "
                    "const Iterable<T>&, Collector<Out>&) or a ProcessWindowFunction<T, Out, Key, "
                    "Window>, both without the key after window_all().");
    }
  }

  /// `void(const Key&, const Window&, const Iterable<T>&, Collector<Out>&)`, or a WindowFunction
  /// or AllWindowFunction.
  template <class Given = void, class F>
  auto apply(F function) const {
    using Out = Collected<Given, F>;
    if constexpr (AppliesToWindows<F, const Iterable<T>&, Out, Window, Key...>) {
      return add_function<CallForm{.with_context = false}, Out, T>(NoFold(), std::move(function));
    } else {
      static_assert(false,
                    "apply() on windows takes a function (const Key&, const Window&, const "
                    "Iterable<T>&, Collector<Out>&) or a WindowFunction<T, Out, Key, Window>, both "
                    "without the key after window_all().");
    }
  }

 protected:
  Windowed(const StreamNode& keyed, Assigner assigner)
      : plan_{.input = keyed, .assigner = std::move(assigner), .is_keyed = sizeof...(Key) > 0} {}

  template <class Self>
  Self counted(this const Self& self, std::int64_t size) {
    const Grid grid = Grid::counting(size, size);
    Self counting = self.trigger(PurgingTrigger::of(CountTrigger::of(size)));
    counting.plan_.counts = grid;
    return counting;
  }

  template <class Self>
  Self counted(this const Self& self, std::int64_t size, std::int64_t slide) {
    const Grid grid = Grid::counting(size, slide);
    Self counting = self.evictor(CountEvictor::of(size)).trigger(CountTrigger::of(slide));
    counting.plan_.counts = grid;
    return counting;
  }

 private:
  template <class Given, class Fold>
  auto add_fold(const Fold& fold) const {
    return plan_.add_operator(fold, ResultEmitter<typename Fold::Result>());
  }

  template <class Given, class Fold, class Step>
  auto add_fold(const Fold& fold, Step step) const {
    using In = Fold::Result;
    using Out = Collected<Given, Step>;
    constexpr std::optional<CallForm> form = form_of_step<Step, In, Out, Window, Key...>();
    if constexpr (form) {
      return add_function<*form, Out, In>(fold, std::move(step));
    } else {
      static_assert(false,
                    "The step after reduce() or aggregate() is what process() or apply() takes, "
                    "for the type of their result.");
    }
  }

  template <CallForm Form, class Out, class In, class Fold, class F>
  auto add_function(const Fold& fold, F function) const {
    return plan_.add_operator(
        fold, FunctionEmitter<F, Form, In, Out, Window, Key...>(std::move(function)));
  }

  WindowPlan<T, Assigner> plan_;
};

}  // namespace detail

/// A keyed stream whose records are grouped into windows, which are computed for each key apart.
/// It becomes a stream again by reduce(), aggregate(), process(), apply(), or sum() and its like.
template <class T, class Key, class Assigner>
class WindowedStream : public detail::Windowed<T, Assigner, Key> {
 public:
  WindowedStream(const KeyedStream<T, Key>& input, Assigner assigner)
      : WindowedStream::Windowed(input.node(), std::move(assigner)) {}

  /// Takes a size, and perhaps a slide.
  static WindowedStream of_count(const KeyedStream<T, Key>& input, auto... counts) {
    return WindowedStream(input, GlobalWindows::create()).counted(counts...);
  }
};

/// Windows over all records of a stream, which one subtask computes. Its functions take no key.
template <class T, class Assigner>
class AllWindowedStream : public detail::Windowed<T, Assigner> {
 public:
  AllWindowedStream(const DataStream<T>& input, Assigner assigner)
      : AllWindowedStream::Windowed(input.key_by([](const T&) { return std::uint8_t{0}; }).node(),
                                    std::move(assigner)) {}

  /// Takes a size, and perhaps a slide.
  static AllWindowedStream of_count(const DataStream<T>& input, auto... counts) {
    return AllWindowedStream(input, GlobalWindows::create()).counted(counts...);
  }
};

}  // namespace freshet
