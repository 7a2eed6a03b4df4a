#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "freshet/api/broadcast/broadcast_functions.hpp"
#include "freshet/api/operators/function_host.hpp"

namespace freshet::detail {

/// The lambdas of a broadcast connection, under the names of a class's methods.
template <class OnElement, class OnBroadcast, class OnTimer>
struct BroadcastLambdas {
  OnElement process_element;
  OnBroadcast process_broadcast_element;
  OnTimer on_timer;
};

/// Runs a function over a stream, keyed or not, and a broadcast one. The broadcast one is input 0,
/// which in event-time order goes first on a tie.
template <class In, class Broadcast, class Key, class Out, class Function>
class BroadcastOperator final : public FunctionHost<Out, Function> {
 public:
  BroadcastOperator(Function function, std::vector<BroadcastDeclaration> declarations)
      : FunctionHost<Out, Function>(std::move(function)), declarations_(std::move(declarations)) {}

  void open() override {
    states_.declare(declarations_, this->task().operator_state());
    reading_ = {this->context(), states_};
    writing_ = {this->context(), states_};
    this->open_function(this->context());
  }

  void process(std::size_t input, engine::Batch& batch) override {
    if (input == 0) {
      this->for_each(static_cast<Records<Broadcast>&>(batch), [&](Broadcast& row) {
        this->function().process_broadcast_element(std::move(row), writing_, this->out());
      });
    } else {
      const auto visit = [&](In& row) {
        this->function().process_element(std::move(row), reading_, this->out());
      };
      this->for_each(static_cast<Records<In>&>(batch), visit, input);
    }
  }

  void on_timer(Timestamp time, TimeDomain /*domain*/) override {
    this->pass_timer(time, reading_);
  }

 private:
  std::vector<BroadcastDeclaration> declarations_;
  BroadcastStates states_;
  ReadOnlyBroadcastContext<Key> reading_;
  BroadcastContext<Key> writing_;
};

}  // namespace freshet::detail
