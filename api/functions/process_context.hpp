#pragma once

#include <type_traits>
#include <utility>

#include "freshet/api/functions/runtime_context.hpp"
#include "freshet/api/operators/side_outputs.hpp"
#include "freshet/api/streams/keys.hpp"
#include "freshet/engine/state/keyed_backend.hpp"

namespace freshet {

/// Clocks, and the timers of the key in hand. A key has at most one timer a time and domain.
/// Timers are part of checkpoints, and need a keyed stream; the clocks do not.
class TimerService {
 public:
  TimerService(engine::OperatorContext& context, engine::KeyedBackend* state)
      : context_(context), state_(state) {}

  [[nodiscard]] Timestamp current_watermark() const { return context_.watermark(); }
  [[nodiscard]] Timestamp current_processing_time() const {
    return context_.job().platform.wall_time();
  }

  /// Fires once the watermark reaches `time`, which it does at the latest when the input ends.
  void register_event_time_timer(Timestamp time) {
    detail::require_keyed(state_).register_timer(TimeDomain::event_time, time);
  }
  void delete_event_time_timer(Timestamp time) {
    detail::require_keyed(state_).delete_timer(TimeDomain::event_time, time);
  }

  /// Fires once the wall clock reaches `time`, unless the input ends first.
  void register_processing_time_timer(Timestamp time) {
    detail::require_keyed(state_).register_timer(TimeDomain::processing_time, time);
  }
  void delete_processing_time_timer(Timestamp time) {
    detail::require_keyed(state_).delete_timer(TimeDomain::processing_time, time);
  }

 private:
  engine::OperatorContext& context_;
  engine::KeyedBackend* state_;
};

/// What a process function knows of the record or timer in hand.
class ProcessContext : public RuntimeContext {
 public:
  ProcessContext() = default;
  ProcessContext(engine::OperatorContext& context, const detail::AnyCollector& main,
                 detail::SideOutputs& side_outputs)
      : RuntimeContext(context, &main), side_outputs_(&side_outputs) {}

  /// Its event time, or no_timestamp.
  [[nodiscard]] Timestamp timestamp() const { return clock_.main->timestamp(); }
  [[nodiscard]] Timestamp current_watermark() const { return context_->watermark(); }
  [[nodiscard]] TimerService timer_service() const { return {*context_, keyed_state_}; }

  /// Emits to the stream that get_side_output(tag) returns.
  template <class T>
  void output(const OutputTag<T>& tag, std::type_identity_t<T> value) {
    Collector<T>& collector = side_outputs_->find(tag, *context_);
    collector.set_timestamp(timestamp());
    collector.collect(std::move(value));
  }

 private:
  detail::SideOutputs* side_outputs_ = nullptr;
};

/// The context of a function on a stream that is keyed by a Key.
template <class Key>
class KeyedContext : public ProcessContext {
 public:
  KeyedContext() = default;
  explicit KeyedContext(const ProcessContext& context) : ProcessContext(context) {}

  [[nodiscard]] Key current_key() const {
    return detail::decode_key<Key>(keyed_state().current_key());
  }

  /// In on_timer(), the kind of timer that fired. One of processing time gives no timestamp.
  [[nodiscard]] TimeDomain time_domain() const {
    return timestamp() == no_timestamp ? TimeDomain::processing_time : TimeDomain::event_time;
  }
};

}  // namespace freshet
