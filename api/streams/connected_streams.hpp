#pragma once

#include <concepts>
#include <functional>
#include <string_view>
#include <type_traits>
#include <utility>

#include "freshet/api/streams/keyed_stream.hpp"
#include "freshet/api/streams/row_type.hpp"

namespace freshet {

/// Two streams that feed one operator. Each keeps its order, the two interleave freely unless told
/// otherwise, and event time is that of the slower. Key is void unless both are keyed.
///
/// Each method that adds an operator takes one class from functions.hpp, or a lambda for each
/// stream.
template <class In1, class In2, class Key>
class ConnectedStreams {
  static constexpr bool keyed = !std::is_void_v<Key>;
  using Context = std::conditional_t<keyed, KeyedContext<Key>, ProcessContext>;

 public:
  ConnectedStreams(DataStream<In1> first, DataStream<In2> second)
      : first_(std::move(first)), second_(std::move(second)) {}

  /// Keys both streams. The selectors must give the same type.
  template <class Selector1, class Selector2>
  [[nodiscard]] auto key_by(Selector1 selector1, Selector2 selector2) const {
    return first_.key_by(std::move(selector1)).connect(second_.key_by(std::move(selector2)));
  }

  /// The operator gets the records of both streams in the order of their timestamps, as the
  /// watermark reaches them, however they arrive. On a tie the first stream goes first.
  [[nodiscard]] ConnectedStreams in_event_time_order() const {
    return of(first_.node().ordered(detail::row_type<In1>()),
              second_.node().ordered(detail::row_type<In2>()));
  }

  /// After in_event_time_order(): sends late records to side outputs of the operator.
  [[nodiscard]] ConnectedStreams side_output_late_data(const OutputTag<In1>& first,
                                                       const OutputTag<In2>& second) const {
    return of(first_.node().with_late_output(first.name()),
              second_.node().with_late_output(second.name()));
  }

  /// Loads the first stream before the second, which waits until the first has ended or has had
  /// nothing more to read. Event time stands still meanwhile.
  [[nodiscard]] ConnectedStreams load_first() const {
    return of(first_.node().loaded_first(), second_.node().waiting(detail::row_type<In2>()));
  }

  /// Loads the second stream before the first, as load_first() does the other way round.
  [[nodiscard]] ConnectedStreams load_second() const {
    return of(first_.node().waiting(detail::row_type<In1>()), second_.node().loaded_first());
  }

  template <class F>
  auto map(F function) const {
    static_assert(
        requires { requires std::derived_from<F, CoMapFunction<In1, In2, typename F::Output>>; },
        "map() on connected streams takes a CoMapFunction<In1, In2, Out>, or two functions.");
    return add<typename F::Output>(
        "CoMap", std::move(function),
        [](auto& f, In1&& value, auto&, auto& out) { out.collect(f.map1(std::move(value))); },
        [](auto& f, In2&& value, auto&, auto& out) { out.collect(f.map2(std::move(value))); });
  }

  /// `Out(In1)` and `Out(In2)`.
  template <class F1, class F2>
  auto map(F1 first, F2 second) const {
    static_assert(std::invocable<F1&, In1> && std::invocable<F2&, In2>,
                  "map() on connected streams takes the functions Out(In1) and Out(In2).");
    using Out = detail::Element<std::invoke_result_t<F1&, In1>>;
    static_assert(std::same_as<Out, detail::Element<std::invoke_result_t<F2&, In2>>>,
                  "Both functions of map() must return the same type.");
    return add<Out>(
        "CoMap", detail::Lambdas<F1, F2>{std::move(first), std::move(second)},
        [](auto& f, In1&& value, auto&, auto& out) {
          out.collect(Out(std::invoke(f.first, std::move(value))));
        },
        [](auto& f, In2&& value, auto&, auto& out) {
          out.collect(Out(std::invoke(f.second, std::move(value))));
        });
  }

  template <class F>
  auto flat_map(F function) const {
    static_assert(
        requires {
          requires std::derived_from<F, CoFlatMapFunction<In1, In2, typename F::Output>>;
        },
        "flat_map() on connected streams takes a CoFlatMapFunction<In1, In2, Out>, or two "
        "functions.");
    return add<typename F::Output>(
        "CoFlatMap", std::move(function),
        [](auto& f, In1&& value, auto&, auto& out) { f.flat_map1(std::move(value), out); },
        [](auto& f, In2&& value, auto&, auto& out) { f.flat_map2(std::move(value), out); });
  }

  /// `void(In1, Collector<Out>&)` and `void(In2, Collector<Out>&)`.
  template <class Given = void, class F1, class F2>
  auto flat_map(F1 first, F2 second) const {
    using Out = detail::Collected<Given, F1>;
    static_assert(
        std::invocable<F1&, In1, Collector<Out>&> && std::invocable<F2&, In2, Collector<Out>&>,
        "flat_map() on connected streams takes the functions (In1, Collector<Out>&) and "
        "(In2, Collector<Out>&).");
    return add<Out>(
        "CoFlatMap", detail::Lambdas<F1, F2>{std::move(first), std::move(second)},
        [](auto& f, In1&& value, auto&, auto& out) { f.first(std::move(value), out); },
        [](auto& f, In2&& value, auto&, auto& out) { f.second(std::move(value), out); });
  }

  /// A KeyedCoProcessFunction if the streams are keyed, and a CoProcessFunction either way.
  template <class F>
  auto process(F function) const {
    static_assert(detail::Rich<F>,
                  "process() on connected streams takes a class, or two functions.");
    using Out = typename F::Output;
    static_assert(
        std::derived_from<F, CoProcessFunction<In1, In2, Out>> ||
            std::derived_from<
                F, std::conditional_t<keyed, KeyedCoProcessFunction<Key, In1, In2, Out>, void>>,
        "process() takes a CoProcessFunction<In1, In2, Out> or, on streams keyed by Key, "
        "a KeyedCoProcessFunction<Key, In1, In2, Out>.");
    return add<Out, Context>(
        process_name, std::move(function),
        [](auto& f, In1&& value, auto& context, auto& out) {
          f.process_element1(std::move(value), context, out);
        },
        [](auto& f, In2&& value, auto& context, auto& out) {
          f.process_element2(std::move(value), context, out);
        });
  }

  /// `void(In1, Context&, Collector<Out>&)`, the same for In2 and, on keyed streams that set
  /// timers, for a Timestamp. Context is KeyedContext<Key> on keyed streams, else ProcessContext.
  template <class Given = void, class F1, class F2, class OnTimer = detail::NoTimers>
  auto process(F1 first, F2 second, OnTimer on_timer = {}) const {
    using Out = detail::Collected<Given, F1>;
    static_assert(std::invocable<F1&, In1, Context&, Collector<Out>&> &&
                      std::invocable<F2&, In2, Context&, Collector<Out>&>,
                  "process() on connected streams takes the functions (In1, Context&, "
                  "Collector<Out>&) and (In2, Context&, Collector<Out>&), where Context is "
                  "KeyedContext<Key> if both are keyed and ProcessContext if not.");
    if constexpr (!std::same_as<OnTimer, detail::NoTimers>) {
      static_assert(keyed, "Timers need keyed streams: call key_by() first.");
      detail::check_on_timer<OnTimer, Key, Out>();
    }
    return add<Out, Context>(
        process_name, detail::Lambdas{std::move(first), std::move(second), std::move(on_timer)},
        [](auto& f, In1&& value, auto& context, auto& out) {
          f.first(std::move(value), context, out);
        },
        [](auto& f, In2&& value, auto& context, auto& out) {
          f.second(std::move(value), context, out);
        });
  }

  /// As DataStream::transform().
  template <class Operator, class... Arguments>
  auto transform(std::string_view name, Arguments... arguments) const {
    static_assert(
        std::derived_from<Operator, TwoInputOperator<In1, In2, typename Operator::Output>>,
        "transform() on connected streams takes a TwoInputOperator<In1, In2, Out>.");
    return detail::add_custom<Operator>(name, {&first_.node(), &second_.node()},
                                        std::move(arguments)...);
  }

 private:
  static constexpr const char* process_name = keyed ? "KeyedCoProcess" : "CoProcess";

  static ConnectedStreams of(detail::StreamNode first, detail::StreamNode second) {
    return {DataStream<In1>(std::move(first)), DataStream<In2>(std::move(second))};
  }

  template <class Out, class StepContext = ProcessContext, class F, class Call1, class Call2>
  OperatorStream<Out> add(const char* name, F function, Call1 call1, Call2 call2) const {
    return detail::add_function<Out, StepContext>(name, {&first_.node(), &second_.node()},
                                                  std::move(function), detail::step<In1>(call1),
                                                  detail::step<In2>(call2));
  }

  DataStream<In1> first_;
  DataStream<In2> second_;
};

}  // namespace freshet
