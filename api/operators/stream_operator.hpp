#pragma once

#include <cstddef>
#include <span>
#include <variant>

#include "freshet/api/functions/process_context.hpp"
#include "freshet/api/operators/collector.hpp"
#include "freshet/api/operators/side_outputs.hpp"
#include "freshet/engine/state/keyed_backend.hpp"
#include "freshet/engine/task/operator.hpp"

// Custom operators, for connectors and whatever else needs whole batches, checkpoint notices or
// events. Derive from OneInputOperator or TwoInputOperator and add it with transform(). The calls
// that may be overridden, and their order, are those of engine::Operator, plus open() and
// on_timer().
namespace freshet {

/// The output type of an operator that emits nothing.
using Nothing = std::monostate;

namespace detail {

/// The part of an operator that does not depend on its types.
class OperatorBase : public engine::Operator {
 public:
  /// The place to ask for state handles. Keyed state is restored afterwards, before start().
  virtual void open() {}
  /// Comes with the timer's key in hand.
  virtual void on_timer(Timestamp /*time*/, TimeDomain /*domain*/) {}

  void attach(engine::OperatorContext& context) final;
  std::size_t fire_timers(TimeDomain domain, Timestamp limit, std::size_t most) final;
  void flush() final;

 protected:
  [[nodiscard]] ProcessContext& context() { return context_; }
  [[nodiscard]] engine::OperatorContext& task() const { return *task_; }

  /// Calls `visit(T&)` for each row of an input's batch, with that row in hand: its timestamp
  /// goes on what is collected and, on a keyed stream, state and timers are those of its key.
  template <class T, class Visit>
  void for_each(Records<T>& records, Visit visit, std::size_t input = 0) {
    AnyCollector& out = main_output();
    engine::KeyedBackend* const state = keyed_state_;
    const engine::Slot* slots = state == nullptr ? nullptr : resolve_keys(records, input);
    const bool in_order = in_time_order_ && slots != nullptr;
    const std::span<T> rows = records.span();
    const Timestamp* const timestamps = records.timestamps.data();
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (slots != nullptr) state->select(slots[i]);
      out.set_timestamp(timestamps[i]);
      visit(rows[i]);
      if (in_order && state->earliest_timer(TimeDomain::event_time) < timestamps[i]) [[unlikely]] {
        slots = fire_passed_timers();
      }
    }
    out.set_timestamp(no_timestamp);
    if (state != nullptr) state->release();
  }

 private:
  virtual AnyCollector& main_output() = 0;
  const engine::Slot* resolve_keys(const engine::Batch& batch, std::size_t input);
  /// Fires the timers that a row has set in the past, so that it does not matter whether the next
  /// row is in the same batch. Returns the batch's slots, which that may change.
  const engine::Slot* fire_passed_timers();

  engine::OperatorContext* task_ = nullptr;
  engine::KeyedBackend* keyed_state_ = nullptr;
  bool in_time_order_ = false;
  engine::KeyColumn keys_;
  SideOutputs side_outputs_;
  ProcessContext context_;
};

}  // namespace detail

template <class Out>
class StreamOperator : public detail::OperatorBase {
 public:
  using Output = Out;

 protected:
  [[nodiscard]] Collector<Out>& out() { return out_; }

 private:
  detail::AnyCollector& main_output() final { return out_; }

  Collector<Out> out_;
};

template <class In, class Out = Nothing>
class OneInputOperator : public StreamOperator<Out> {
 public:
  /// May move from the rows.
  virtual void process_batch(Records<In>& records) = 0;

 private:
  void process(std::size_t /*input*/, engine::Batch& batch) final {
    process_batch(static_cast<Records<In>&>(batch));
  }
};

template <class In1, class In2, class Out = Nothing>
class TwoInputOperator : public StreamOperator<Out> {
 public:
  virtual void process_batch1(Records<In1>& records) = 0;
  /// Pass 1 as the input of for_each() here.
  virtual void process_batch2(Records<In2>& records) = 0;

 private:
  void process(std::size_t input, engine::Batch& batch) final {
    if (input == 0) {
      process_batch1(static_cast<Records<In1>&>(batch));
    } else {
      process_batch2(static_cast<Records<In2>&>(batch));
    }
  }
};

}  // namespace freshet
