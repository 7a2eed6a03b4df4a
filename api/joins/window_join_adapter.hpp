#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "freshet/api/joins/side_reader.hpp"
#include "freshet/api/joins/window_join_functions.hpp"
#include "freshet/api/operators/hosted.hpp"
#include "freshet/api/windows/functions/window_functions.hpp"

namespace freshet::detail {

/// What a function makes of a window of two streams.
enum class Pairing : std::uint8_t {
  /// One result for each pair.
  join,
  /// Any results for each pair.
  flat_join,
  /// Any results for the two sides as a whole.
  co_group,
};

/// Splits a window of two streams into its sides, and calls a user's function on them.
template <Pairing How, class Left, class Right, class Out, class Key, class W, class F>
class WindowJoinAdapter final : public WindowFunction<TaggedUnion<Left, Right>, Out, Key, W> {
  using Tagged = TaggedUnion<Left, Right>;

 public:
  explicit WindowJoinAdapter(F function) : hosted_(std::move(function)) {}

  void open(RuntimeContext& context) override { hosted_.open(context); }
  void snapshot_state(CheckpointId id) override { hosted_.snapshot_state(id); }
  void notify_checkpoint_complete(CheckpointId id) override {
    hosted_.notify_checkpoint_complete(id);
  }
  void close() override { hosted_.close(); }

  void apply(const Key& /*key*/, const W& /*window*/, const Iterable<Tagged>& records,
             Collector<Out>& out) override {
    std::size_t rights = 0;
    records.for_each([&](const Tagged& record) { rights += record.index(); });
    const std::size_t lefts = records.size() - rights;
    if (How != Pairing::co_group && (lefts == 0 || rights == 0)) return;

    const SideReader<1, Tagged> right_reader(records, rights);
    const Iterable<Right> right = right_reader.records();
    if constexpr (How == Pairing::co_group) {
      const SideReader<0, Tagged> left_reader(records, lefts);
      call(left_reader.records(), right, out);
    } else {
      records.for_each([&](const Tagged& record) {
        if (const Left* left = std::get_if<0>(&record)) join_with_all(*left, right, out);
      });
    }
  }

 private:
  void join_with_all(const Left& left, const Iterable<Right>& rights, Collector<Out>& out) {
    rights.for_each([&](const Right& right) {
      if constexpr (How == Pairing::join) {
        out.collect(Out(call(left, right)));
      } else {
        call(left, right, out);
      }
    });
  }

  template <class... Arguments>
  decltype(auto) call(Arguments&&... arguments) {
    if constexpr (!Rich<F>) {
      return hosted_.function()(std::forward<Arguments>(arguments)...);
    } else if constexpr (How == Pairing::co_group) {
      return hosted_.function().co_group(std::forward<Arguments>(arguments)...);
    } else {
      return hosted_.function().join(std::forward<Arguments>(arguments)...);
    }
  }

  Hosted<F> hosted_;
};

}  // namespace freshet::detail
