#pragma once

#include <cstdint>
#include <string_view>

#include "freshet/engine/base/time.hpp"
#include "freshet/engine/metrics/metric_group.hpp"

namespace freshet::engine {

class OperatorContext;

/// Whether the `count`-th of some trouble is worth a line in the log: the 1st, 10th, 100th...
constexpr bool worth_logging(std::int64_t count) {
  while (count >= 10 && count % 10 == 0) count /= 10;
  return count == 1;
}

/// Counts and logs the records that came too late for one operator.
class LateRecords {
 public:
  static constexpr std::string_view dropped_metric = "numLateRecordsDropped";
  static constexpr std::string_view diverted_metric = "numLateRecordsDiverted";

  LateRecords() = default;
  explicit LateRecords(OperatorContext& context);

  /// The record is lost.
  void dropped(Timestamp timestamp) const;
  /// The record went to a side output.
  void diverted(Timestamp timestamp) const;

 private:
  void report(const Counter& counter, Timestamp timestamp, std::string_view fate) const;

  OperatorContext* context_ = nullptr;
  Counter dropped_;
  Counter diverted_;
};

}  // namespace freshet::engine
