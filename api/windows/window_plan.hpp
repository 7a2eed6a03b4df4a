#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <utility>

#include "freshet/api/streams/data_stream.hpp"
#include "freshet/api/windows/assigners/assigners.hpp"
#include "freshet/api/windows/operators/accumulator_operator.hpp"
#include "freshet/api/windows/operators/count_operator.hpp"
#include "freshet/api/windows/operators/general_operator.hpp"
#include "freshet/api/windows/operators/slice_operator.hpp"

namespace freshet::detail {

template <class T, class Inner>
TriggerFactory trigger_factory(Inner trigger) {
  return [trigger = std::move(trigger)] -> std::unique_ptr<AnyTrigger> {
    if constexpr (std::derived_from<Inner, AnyTrigger>) {
      return std::make_unique<Inner>(trigger);
    } else {
      return std::make_unique<ErasedTrigger<T, Inner>>(trigger);
    }
  };
}

/// All that was said of a windowed stream, from which it picks the fastest operator that is right.
template <class T, class Assigner>
struct WindowPlan {
  template <class Fold, class Emitter>
  auto add_operator(const Fold& fold, const Emitter& emitter) const {
    if constexpr (!std::same_as<Fold, NoFold>) {
      if (auto stream = add_fast_operator(fold, emitter)) return *std::move(stream);
    }
    TriggerFactory chosen = trigger ? trigger : trigger_factory<T>(assigner.default_trigger());
    if (Assigner::merges_windows && !chosen()->can_merge()) {
      throw Error("sessions merge, so their trigger needs can_merge() and on_merge()");
    }
    return add<GeneralOperator<T, Assigner, Fold, Emitter>>(assigner, std::move(chosen), evictor,
                                                            fold, emitter);
  }

  StreamNode input;
  Assigner assigner;
  bool is_keyed = true;
  WindowSettings<T> settings{.domain = Assigner::time_domain};
  /// These are empty unless they were given.
  TriggerFactory trigger;
  AnyEvictor<T> evictor;
  /// Set if the trigger and evictor are those of a count window.
  std::optional<Grid> counts;

 private:
  template <class Fold, class Emitter>
  std::optional<OperatorStream<typename Emitter::Output>> add_fast_operator(
      const Fold& fold, const Emitter& emitter) const {
    using Sliced = decltype(for_slices(fold));
    constexpr bool slides = std::same_as<Assigner, SlidingWindows<Assigner::time_domain>>;
    constexpr bool tumbles = std::same_as<Assigner, TumblingWindows<Assigner::time_domain>>;
    constexpr bool has_gap = requires(const T& value) { assigner.session_of(value, Timestamp()); };

    if constexpr (std::same_as<Assigner, GlobalWindows>) {
      if (counts && (counts->overlaps() ? Sliced::sliceable : counts->size == counts->slide)) {
        return add<CountOperator<T, Sliced, Emitter>>(*counts, for_slices(fold), emitter);
      }
    }
    if (trigger || evictor) return std::nullopt;
    if constexpr (slides && Sliced::sliceable) {
      if (assigner.grid().overlaps()) {
        return add<SliceOperator<T, Sliced, Emitter>>(assigner.grid(), for_slices(fold), emitter);
      }
    }
    if constexpr (slides || tumbles || has_gap) {
      if (settings.lateness == Duration::zero()) {
        return add<AccumulatorOperator<T, Assigner, Fold, Emitter>>(assigner, fold, emitter);
      }
    }
    return std::nullopt;
  }

  template <class Operator, class... Arguments>
  auto add(Arguments... arguments) const {
    auto stream = add_custom<Operator>(is_keyed ? "Window" : "WindowAll", {&input}, settings,
                                       std::move(arguments)...);
    input.graph->operators.back().state_is_bounded =
        std::same_as<typename Assigner::Window, TimeWindow> && settings.lateness < longest_span;
    return is_keyed ? stream : stream.set_parallelism(1);
  }
};

}  // namespace freshet::detail
