#include "freshet/api/operators/stream_operator.hpp"

#include <limits>

namespace freshet::detail {

void OperatorBase::attach(engine::OperatorContext& context) {
  task_ = &context;
  keyed_state_ = context.keyed_state();
  in_time_order_ = context.node().in_time_order();
  context_ = ProcessContext(context, main_output(), side_outputs_);
  main_output().connect(context.output());
  open();
}

std::size_t OperatorBase::fire_timers(TimeDomain domain, Timestamp limit, std::size_t most) {
  AnyCollector& out = main_output();
  std::size_t fired = 0;
  for (; fired < most; ++fired) {
    const auto time = keyed_state_->pop_due_timer(domain, limit);
    if (!time) break;
    out.set_timestamp(domain == TimeDomain::event_time ? *time : no_timestamp);
    on_timer(*time, domain);
  }
  out.set_timestamp(no_timestamp);
  keyed_state_->release();
  return fired;
}

const engine::Slot* OperatorBase::fire_passed_timers() {
  fire_timers(TimeDomain::event_time, task_->watermark(), std::numeric_limits<std::size_t>::max());
  return keyed_state_->resolve(keys_).data();
}

void OperatorBase::flush() {
  main_output().flush();
  side_outputs_.flush();
}

const engine::Slot* OperatorBase::resolve_keys(const engine::Batch& batch, std::size_t input) {
  const engine::KeyExtractor& extract_keys = task_->key_extractor(input);
  if (!extract_keys) return nullptr;  // A keyed operator's broadcast input has no keys.
  extract_keys(batch, keys_);
  return keyed_state_->resolve(keys_).data();
}

}  // namespace freshet::detail
