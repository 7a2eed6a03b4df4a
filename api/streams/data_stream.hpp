#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "freshet/api/operators/function_operator.hpp"
#include "freshet/api/sink/collect_sink.hpp"
#include "freshet/api/sink/sink_operators.hpp"
#include "freshet/api/streams/partitioner.hpp"
#include "freshet/api/streams/row_type.hpp"
#include "freshet/api/streams/stream_node.hpp"
#include "freshet/api/time/watermark_strategy.hpp"
#include "freshet/api/types/type.hpp"

namespace freshet {

template <class T>
class OperatorStream;
template <class T, class Key>
class KeyedStream;
template <class In1, class In2, class Key = void>
class ConnectedStreams;
template <class T>
class BroadcastStream;
template <class In, class Rule, class Key = void>
class BroadcastConnectedStream;
template <class T, class Assigner>
class AllWindowedStream;
class GlobalWindows;
template <class Left, class Right>
class JoinedStreams;
template <class Left, class Right>
class CoGroupedStreams;

namespace detail {

template <class S, class Stream>
concept ExpandsOn = requires(const S& sink, const Stream& stream) { sink.expand(stream); };

using Inputs = std::initializer_list<const StreamNode*>;

template <class Out>
OperatorStream<Out> add_typed(engine::OperatorNode node, Inputs inputs, bool stateful) {
  const GraphPtr& graph = (*inputs.begin())->graph;
  return {graph, add_operator(std::move(node), inputs, stateful)};
}

/// Adds an operator that runs a user's function, with one step for each input.
template <class Out, class Context = ProcessContext, class Function, class... Steps>
OperatorStream<Out> add_function(const char* name, Inputs inputs, Function function,
                                 Steps... steps) {
  static_assert(std::copy_constructible<Function>,
                "A function must be copyable, because each subtask gets its own.");
  using Operator = FunctionOperator<Out, Context, Function, Steps...>;
  auto make = [function = std::move(function), steps...] {
    return std::unique_ptr<engine::Operator>(new Operator(function, steps...));
  };
  constexpr bool stateful = Rich<Function> || !std::same_as<Context, ProcessContext>;
  return add_typed<Out>({.name = name, .make = std::move(make)}, inputs, stateful);
}

/// Adds a custom operator, which each subtask constructs from copies of `arguments`.
template <class Operator, class... Arguments>
auto add_custom(std::string_view name, Inputs inputs, Arguments... arguments) {
  auto make = [... arguments = std::move(arguments)] {
    return std::unique_ptr<engine::Operator>(new Operator(arguments...));
  };
  engine::OperatorNode node{.name = std::string(name), .make = std::move(make)};
  return add_typed<typename Operator::Output>(std::move(node), inputs, true);
}

}  // namespace detail

/// A stream of records of type T. Its methods add operators to the job and return their streams;
/// nothing runs until the job is executed. A stream may feed any number of operators.
///
/// Each function is a lambda of the signature that is given, or a class from functions.hpp.
template <class T>
class DataStream {
 public:
  explicit DataStream(detail::StreamNode node) : node_(std::move(node)) {}

  /// `Out(T)`, or a MapFunction.
  template <class F>
  auto map(F function) const {
    if constexpr (requires { requires std::derived_from<F, MapFunction<T, typename F::Output>>; }) {
      return add<typename F::Output>(
          "Map", std::move(function),
          [](auto& f, T&& value, auto&, auto& out) { out.collect(f.map(std::move(value))); });
    } else if constexpr (std::invocable<F&, T>) {
      using Out = detail::Element<std::invoke_result_t<F&, T>>;
      static_assert(!std::is_void_v<Out>, "A map() function must return the new record.");
      return add<Out>("Map", std::move(function), [](auto& f, T&& value, auto&, auto& out) {
        out.collect(Out(std::invoke(f, std::move(value))));
      });
    } else {
      static_assert(false, "map() takes a function Out(T) or a MapFunction<T, Out>.");
    }
  }

  /// `void(T, Collector<Out>&)`, or a FlatMapFunction.
  template <class Given = void, class F>
  auto flat_map(F function) const {
    using Out = detail::Collected<Given, F>;
    if constexpr (std::derived_from<F, FlatMapFunction<T, Out>>) {
      return add<Out>("FlatMap", std::move(function), [](auto& f, T&& value, auto&, auto& out) {
        f.flat_map(std::move(value), out);
      });
    } else if constexpr (std::invocable<F&, T, Collector<Out>&>) {
      return add<Out>("FlatMap", std::move(function),
                      [](auto& f, T&& value, auto&, auto& out) { f(std::move(value), out); });
    } else {
      static_assert(
          false, "flat_map() takes a function (T, Collector<Out>&) or a FlatMapFunction<T, Out>.");
    }
  }

  /// `bool(const T&)`, or a FilterFunction. Keeps the records for which it is true.
  template <class F>
  OperatorStream<T> filter(F function) const {
    static_assert(std::predicate<F&, const T&> || std::derived_from<F, FilterFunction<T>>,
                  "filter() takes a function bool(const T&) or a FilterFunction<T>.");
    return add<T>("Filter", std::move(function), [](auto& f, T&& value, auto&, auto& out) {
      if constexpr (detail::Rich<F>) {
        if (f.filter(value)) out.collect(std::move(value));
      } else {
        if (std::invoke(f, std::as_const(value))) out.collect(std::move(value));
      }
    });
  }

  /// `void(T, ProcessContext&, Collector<Out>&)`, or a ProcessFunction.
  template <class Given = void, class F>
  auto process(F function) const {
    using Out = detail::Collected<Given, F>;
    static_assert(std::invocable<F&, T, ProcessContext&, Collector<Out>&> ||
                      std::derived_from<F, ProcessFunction<T, Out>>,
                  "process() takes a function (T, ProcessContext&, Collector<Out>&) or a "
                  "ProcessFunction<T, Out>.");
    return add<Out>("Process", std::move(function),
                    [](auto& f, T&& value, auto& context, auto& out) {
                      if constexpr (detail::Rich<F>) {
                        f.process_element(std::move(value), context, out);
                      } else {
                        f(std::move(value), context, out);
                      }
                    });
  }

  /// Adds a custom operator, which each subtask constructs from copies of `arguments`. On a keyed
  /// stream it has keyed state.
  template <class Operator, class... Arguments>
  auto transform(std::string_view name, Arguments... arguments) const {
    static_assert(std::derived_from<Operator, OneInputOperator<T, typename Operator::Output>>,
                  "transform() takes a class derived from OneInputOperator<T, Out>.");
    return detail::add_custom<Operator>(name, {&node_}, std::move(arguments)...);
  }

  /// Gives records new timestamps, and the stream new watermarks. Prefer doing so at the source,
  /// where each split has its own.
  OperatorStream<T> assign_timestamps_and_watermarks(const WatermarkStrategy<T>& strategy) const {
    engine::OperatorNode node = detail::event_time_operator(strategy.erased());
    // Mixing the records of several subtasks first would put them further out of order.
    node.parallelism_like = node_.edges.front().from;
    return detail::add_typed<T>(std::move(node), {&node_}, false);
  }

  /// Sends equal keys to one subtask. `selector` is a member pointer or `Key(const T&)`, and must
  /// always give the same key for a record.
  template <class Selector>
  [[nodiscard]] auto key_by(Selector selector) const {
    using Key = detail::KeyOf<Selector, T>;
    return KeyedStream<T, Key>(
        node_.keyed(detail::make_key_extractor<T>(std::move(selector)), to_bytes(type_of<Key>())));
  }

  /// Deals records to the next operator's subtasks in turn.
  [[nodiscard]] DataStream rebalance() const {
    return DataStream(node_.exchanged(engine::Exchange::rebalance));
  }

  /// Keeps records in their subtask. The next operator needs the same parallelism.
  [[nodiscard]] DataStream forward() const {
    return DataStream(node_.exchanged(engine::Exchange::forward));
  }

  /// As rebalance(), but each subtask serves only its own share of the next operator's subtasks.
  [[nodiscard]] DataStream rescale() const {
    return DataStream(node_.exchanged(engine::Exchange::rescale));
  }

  /// Sends each record to a subtask that is drawn at random.
  [[nodiscard]] DataStream shuffle() const {
    return DataStream(node_.exchanged(engine::Exchange::shuffle));
  }

  /// Sends all records to the next operator's first subtask.
  [[nodiscard]] DataStream global() const {
    return DataStream(node_.exchanged(engine::Exchange::global));
  }

  /// Sends each record to all subtasks of the next operator.
  [[nodiscard]] DataStream broadcast() const {
    return DataStream(node_.exchanged(engine::Exchange::broadcast));
  }

  /// A stream to connect() another with, whose records may change these broadcast states.
  template <class... Descriptors>
    requires(sizeof...(Descriptors) > 0)
  [[nodiscard]] auto broadcast(const Descriptors&... states) const {
    return BroadcastStream<T>(broadcast(), states...);
  }

  /// Sends each record to the subtask `partitioner(selector(record), subtasks)`, which counts from
  /// 0. The result is no keyed stream.
  template <class Partitioner, class Selector>
  [[nodiscard]] DataStream partition_custom(Partitioner partitioner, Selector selector) const {
    return DataStream(node_.partitioned(
        detail::make_partitioner<T>(std::move(partitioner), std::move(selector))));
  }

  /// The next operator gets the records in the order of their timestamps, as the watermark reaches
  /// them, however they arrive.
  [[nodiscard]] DataStream in_event_time_order() const {
    return DataStream(node_.ordered(detail::row_type<T>()));
  }

  /// After in_event_time_order(): sends late records to a side output of the next operator.
  [[nodiscard]] DataStream side_output_late_data(const OutputTag<T>& tag) const {
    return DataStream(node_.with_late_output(tag.name()));
  }

  /// Windows over all records, which one subtask computes.
  template <class Assigner>
  [[nodiscard]] auto window_all(Assigner assigner) const {
    return AllWindowedStream<T, Assigner>(*this, std::move(assigner));
  }

  /// A window for every `size` records.
  [[nodiscard]] auto count_window_all(std::int64_t size) const {
    return AllWindowedStream<T, GlobalWindows>::of_count(*this, size);
  }

  /// After every `slide` records, a window of the last `size`.
  [[nodiscard]] auto count_window_all(std::int64_t size, std::int64_t slide) const {
    return AllWindowedStream<T, GlobalWindows>::of_count(*this, size, slide);
  }

  /// Pairs the records of two streams that share a key and a window.
  template <class Other>
  [[nodiscard]] auto join(const DataStream<Other>& other) const {
    return JoinedStreams<T, Other>(*this, other);
  }

  /// Gives a function the records of both streams that share a key and a window.
  template <class Other>
  [[nodiscard]] auto co_group(const DataStream<Other>& other) const {
    return CoGroupedStreams<T, Other>(*this, other);
  }

  /// All records of all the streams, which keep their own order and interleave freely. A stream
  /// that is given twice delivers each record twice.
  template <class... Others>
  [[nodiscard]] DataStream union_with(const Others&... others) const {
    static_assert((std::derived_from<Others, DataStream> && ...),
                  "union_with() takes streams of the same type; connect() takes another type.");
    detail::StreamNode merged = node_;
    ((merged = merged.merged_with(others.node())), ...);
    return DataStream(std::move(merged));
  }

  /// Pairs this stream with one of any type, so that one function sees both.
  template <class Other>
  [[nodiscard]] ConnectedStreams<T, Other> connect(const DataStream<Other>& other) const {
    return {*this, other};
  }

  template <class Rule>
  [[nodiscard]] auto connect(const BroadcastStream<Rule>& rules) const {
    return BroadcastConnectedStream<T, Rule>(*this, rules);
  }

  /// Lets a sink of several stages add its own operators.
  template <detail::ExpandsOn<DataStream> S>
  auto sink_to(const S& sink) const {
    return sink.expand(*this);
  }

  /// Takes a Sink, a TwoPhaseSink, or `void(T)`.
  template <class S>
    requires(!detail::ExpandsOn<S, DataStream>)
  DataStreamSink sink_to(S sink) const {
    if constexpr (std::derived_from<S, Sink<T>>) {
      return add_sink<detail::SinkOperator<T>>("Sink", std::make_shared<const S>(std::move(sink)));
    } else if constexpr (requires {
                           requires std::derived_from<S, TwoPhaseSink<T, typename S::Committable>>;
                         }) {
      return add_sink<detail::TwoPhaseSinkOperator<T, typename S::Committable>>(
          "Sink", std::make_shared<const S>(std::move(sink)));
    } else {
      static_assert(std::invocable<S&, T>,
                    "sink_to() takes a sink of the stream's type, or a function (T).");
      return DataStreamSink(add<Nothing>(
          "Sink", std::move(sink), [](auto& f, T&& value, auto&, auto&) { f(std::move(value)); }));
    }
  }

  /// Writes each record as a line of standard output, after "label> " if a label is given. Lines
  /// may repeat after a failure.
  DataStreamSink print(std::string label = "") const {
    return add_sink<detail::PrintOperator<T>>("Print", std::move(label));
  }

  /// Runs the job in this process and returns this stream's records.
  [[nodiscard]] std::vector<T> execute_and_collect() const {
    // On a copy of the job, so that the environment can be executed again without this sink.
    detail::StreamNode copy = node_;
    copy.graph = std::make_shared<engine::JobGraph>(*node_.graph);
    const CollectSink<T> sink;
    DataStream(copy).sink_to(sink).name("Collect");
    detail::execute(*copy.graph);
    return sink.records();
  }

  /// For sinks that expand: `wanted`, numbered if an operator of the job already has that uid.
  [[nodiscard]] std::string unused_uid(const std::string& wanted) const {
    return node_.graph->unused_uid(wanted);
  }

  [[nodiscard]] const detail::StreamNode& node() const { return node_; }

 private:
  template <class Out, class F, class Call>
  OperatorStream<Out> add(const char* name, F function, Call call) const {
    return detail::add_function<Out>(name, {&node_}, std::move(function), detail::step<T>(call));
  }

  template <class Operator, class Argument>
  DataStreamSink add_sink(const char* name, Argument argument) const {
    detail::StreamNode unkeyed = node_;
    unkeyed.key_type.reset();
    return DataStreamSink(detail::add_custom<Operator>(name, {&unkeyed}, std::move(argument)));
  }

  detail::StreamNode node_;
};

/// The main output of an operator, along with that operator's settings and side outputs.
template <class T>
class OperatorStream : public DataStream<T>, public OperatorHandle {
 public:
  OperatorStream(const detail::GraphPtr& graph, engine::OperatorId id)
      : DataStream<T>(detail::StreamNode::from(graph, id, 0, std::make_shared<Records<T>>())),
        OperatorHandle(graph, id) {}

  /// What the operator's function gives to `context.output(tag, ...)`.
  template <class Side>
  [[nodiscard]] DataStream<Side> get_side_output(const OutputTag<Side>& tag) const {
    return DataStream<Side>(side_output(tag.name(), std::make_shared<Records<Side>>()));
  }
};

/// Flink's name for it.
template <class T>
using SingleOutputStreamOperator = OperatorStream<T>;

}  // namespace freshet
