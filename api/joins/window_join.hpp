#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include "freshet/api/joins/window_join_adapter.hpp"
#include "freshet/api/windows/windowed_stream.hpp"

// As in Flink, a window join is a window over the union of two streams.
namespace freshet {

namespace detail {

template <class F, class Left, class Right, class Given>
concept JoinsFlatly =
    (!std::is_void_v<Given> || requires { typename F::Output; } || NamesItsCollector<F>) &&
    (std::invocable<F&, const Left&, const Right&, Collector<Collected<Given, F>>&> ||
     std::derived_from<F, FlatJoinFunction<Left, Right, Collected<Given, F>>>);

/// What WindowedJoin and WindowedCoGroup share. Its settings are those of a WindowedStream of
/// TaggedUnion<Left, Right>, and each returns a changed copy.
template <class Left, class Right, class Key, class Assigner>
class TwoStreamWindows {
  using Tagged = TaggedUnion<Left, Right>;

 public:
  explicit TwoStreamWindows(WindowedStream<Tagged, Key, Assigner> windows)
      : windows_(std::move(windows)) {}

  template <class Self, class F>
  [[nodiscard]] Self trigger(this const Self& self, F trigger) {
    return Self(self.windows_.trigger(std::move(trigger)));
  }

  template <class Self, class F>
  [[nodiscard]] Self evictor(this const Self& self, F evictor) {
    return Self(self.windows_.evictor(std::move(evictor)));
  }

  template <class Self>
  [[nodiscard]] Self allowed_lateness(this const Self& self, Duration lateness) {
    return Self(self.windows_.allowed_lateness(lateness));
  }

  template <class Self>
  [[nodiscard]] Self side_output_late_data(this const Self& self, const OutputTag<Tagged>& tag) {
    return Self(self.windows_.side_output_late_data(tag));
  }

 protected:
  template <Pairing How, class Out, class F>
  OperatorStream<Out> add(F function) const {
    using Adapter = WindowJoinAdapter<How, Left, Right, Out, Key, typename Assigner::Window, F>;
    return windows_.apply(Adapter(std::move(function)))
        .name(How == Pairing::co_group ? "CoGroup" : "WindowJoin");
  }

 private:
  WindowedStream<Tagged, Key, Assigner> windows_;
};

}  // namespace detail

/// Two streams whose records are paired by key and window.
template <class Left, class Right, class Key, class Assigner>
class WindowedJoin : public detail::TwoStreamWindows<Left, Right, Key, Assigner> {
 public:
  using WindowedJoin::TwoStreamWindows::TwoStreamWindows;

  /// `Out(const Left&, const Right&)` or a JoinFunction, or else
  /// `void(const Left&, const Right&, Collector<Out>&)` or a FlatJoinFunction. It gets every pair
  /// each time a window fires.
  template <class Given = void, class F>
  auto apply(F function) const {
    using enum detail::Pairing;
    if constexpr (requires {
                    requires std::derived_from<F, JoinFunction<Left, Right, typename F::Output>>;
                  }) {
      return this->template add<join, typename F::Output>(std::move(function));
    } else if constexpr (std::invocable<F&, const Left&, const Right&>) {
      using Out = detail::Element<std::invoke_result_t<F&, const Left&, const Right&>>;
      static_assert(!std::is_void_v<Out>, "A join function must return the pair's result.");
      return this->template add<join, Out>(std::move(function));
    } else if constexpr (detail::JoinsFlatly<F, Left, Right, Given>) {
      return this->template add<flat_join, detail::Collected<Given, F>>(std::move(function));
    } else {
      static_assert(false,
                    "apply() on a join takes a function Out(const Left&, const Right&) or (const "
                    "Left&, const Right&, Collector<Out>&), a JoinFunction or a FlatJoinFunction.");
    }
  }
};

/// Two streams whose records are grouped by key and window.
template <class Left, class Right, class Key, class Assigner>
class WindowedCoGroup : public detail::TwoStreamWindows<Left, Right, Key, Assigner> {
 public:
  using WindowedCoGroup::TwoStreamWindows::TwoStreamWindows;

  /// `void(const Iterable<Left>&, const Iterable<Right>&, Collector<Out>&)`, or a CoGroupFunction.
  template <class Given = void, class F>
  auto apply(F function) const {
    using Out = detail::Collected<Given, F>;
    if constexpr (std::invocable<F&, const Iterable<Left>&, const Iterable<Right>&,
                                 Collector<Out>&> ||
                  std::derived_from<F, CoGroupFunction<Left, Right, Out>>) {
      return this->template add<detail::Pairing::co_group, Out>(std::move(function));
    } else {
      static_assert(
          false,
          "apply() on co_group() takes a function (const Iterable<Left>&, const Iterable<Right>&, "
          "Collector<Out>&) or a CoGroupFunction<Left, Right, Out>.");
    }
  }
};

}  // namespace freshet
