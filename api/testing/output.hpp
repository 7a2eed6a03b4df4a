#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "freshet/api/operators/records.hpp"
#include "freshet/api/testing/timed.hpp"

namespace freshet::testing {

class TestJob;
struct Tap;

/// The part of an Output that does not depend on its type.
class AnyOutput {
 public:
  AnyOutput(TestJob& job, Tap& tap) : job_(&job), tap_(&tap) {}

  /// How many records wait to be taken.
  [[nodiscard]] std::size_t size() const;
  /// The stream's watermark: the least of its subtasks', and end_of_time once it has ended.
  [[nodiscard]] Timestamp watermark() const;
  [[nodiscard]] bool idle() const;

 protected:
  [[nodiscard]] std::unique_ptr<engine::Batch> take_batch() const;

 private:
  TestJob* job_;
  Tap* tap_;
};

/// Gathers a stream's records as they are emitted, in each subtask's order. A restore takes none
/// back. It is a handle, which lasts as long as its Harness.
template <class T>
class Output : public AnyOutput {
 public:
  explicit Output(AnyOutput output) : AnyOutput(output) {}

  /// Removes and returns the records that have come since the last take.
  std::vector<T> take() const {  // NOLINT(modernize-use-nodiscard): a test may drop them.
    const auto batch = take_batch();
    auto& rows = static_cast<Records<T>&>(*batch).rows;
    return {std::make_move_iterator(rows.begin()), std::make_move_iterator(rows.end())};
  }

  /// As take(), with their timestamps.
  [[nodiscard]] std::vector<Timed<T>> take_timed() const {
    const auto batch = take_batch();
    std::vector<Timed<T>> records;
    records.reserve(batch->size());
    for (T& row : static_cast<Records<T>&>(*batch).rows) {
      records.push_back({std::move(row), batch->timestamps[records.size()]});
    }
    return records;
  }
};

}  // namespace freshet::testing
