#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include "freshet/api/functions/functions.hpp"

namespace freshet::detail {

template <class F>
concept Rich = std::derived_from<F, RichFunction>;

/// Tells the compiler that no class derives from F, so that its virtual methods are inlined.
template <class F>
struct Final final : F {
  explicit Final(F function) : F(std::move(function)) {}
};

template <class F>
using Sealed = std::conditional_t<Rich<F> && !std::is_final_v<F>, Final<F>, F>;

/// Holds a lambda, or a class whose life it passes on.
template <class F>
class Hosted {
  static_assert(std::copy_constructible<F>,
                "A function must be copyable, because each subtask gets its own.");

 public:
  explicit Hosted(F function) : function_(std::move(function)) {}

  void open([[maybe_unused]] RuntimeContext& context) {
    if constexpr (Rich<F>) function_.open(context);
  }
  void snapshot_state([[maybe_unused]] CheckpointId id) {
    if constexpr (Rich<F>) function_.snapshot_state(id);
  }
  void notify_checkpoint_complete([[maybe_unused]] CheckpointId id) {
    if constexpr (Rich<F>) function_.notify_checkpoint_complete(id);
  }
  void close() {
    if constexpr (Rich<F>) function_.close();
  }

  [[nodiscard]] Sealed<F>& function() { return function_; }

 protected:
  Sealed<F> function_;
};

}  // namespace freshet::detail
