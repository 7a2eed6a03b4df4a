#pragma once

#include <type_traits>
#include <utility>

#include "freshet/api/functions/functions.hpp"
#include "freshet/api/windows/functions/iterable.hpp"
#include "freshet/api/windows/operators/window_runtime.hpp"
#include "freshet/api/windows/state/window_state.hpp"
#include "freshet/api/windows/window.hpp"

// Window functions as classes. What they collect has the window's max_timestamp().
namespace freshet {

/// What a process function knows of the window that fires. It lasts for one call.
template <class W = TimeWindow>
class WindowContext {
 public:
  WindowContext(detail::WindowRuntime& runtime, const TimeWindow& window)
      : runtime_(&runtime), window_(window) {}

  [[nodiscard]] W window() const { return detail::window_as<W>(window_); }
  [[nodiscard]] Timestamp current_watermark() const { return runtime_->watermark(); }
  [[nodiscard]] Timestamp current_processing_time() const { return runtime_->clock(); }

  /// State of this key and window, which lasts from one firing to the next.
  [[nodiscard]] WindowState window_state() const { return {runtime_->store(), window_}; }
  /// Gives the key's state, which all its windows share.
  [[nodiscard]] RuntimeContext& global_state() const { return runtime_->context(); }
  [[nodiscard]] MetricGroup metrics() const { return runtime_->context().metrics(); }

  /// Emits to the stream that get_side_output(tag) returns.
  template <class T>
  void output(const OutputTag<T>& tag, std::type_identity_t<T> value) const {
    runtime_->context().output(tag, std::move(value));
  }

 private:
  detail::WindowRuntime* runtime_;
  TimeWindow window_;
};

namespace detail {

template <class Out, class W>
class ClearableWindowFunction : public RichFunction {
 public:
  using Output = Out;
  using Context = WindowContext<W>;

  /// Comes when a window is removed. Its window_state() is removed in any case.
  virtual void clear(Context& /*context*/) {}
};

}  // namespace detail

template <class In, class Out, class Key, class W = TimeWindow>
class ProcessWindowFunction : public detail::ClearableWindowFunction<Out, W> {
 public:
  virtual void process(const Key& key, WindowContext<W>& context, const Iterable<In>& records,
                       Collector<Out>& out) = 0;
};

template <class In, class Out, class W = TimeWindow>
class ProcessAllWindowFunction : public detail::ClearableWindowFunction<Out, W> {
 public:
  virtual void process(WindowContext<W>& context, const Iterable<In>& records,
                       Collector<Out>& out) = 0;
};

template <class In, class Out, class Key, class W = TimeWindow>
class WindowFunction : public RichFunction {
 public:
  using Output = Out;
  virtual void apply(const Key& key, const W& window, const Iterable<In>& records,
                     Collector<Out>& out) = 0;
};

template <class In, class Out, class W = TimeWindow>
class AllWindowFunction : public RichFunction {
 public:
  using Output = Out;
  virtual void apply(const W& window, const Iterable<In>& records, Collector<Out>& out) = 0;
};

}  // namespace freshet
