#pragma once

#include <concepts>
#include <initializer_list>
#include <memory>
#include <ranges>
#include <span>
#include <utility>

#include "freshet/api/streams/data_stream.hpp"
#include "freshet/api/testing/timed.hpp"

namespace freshet::testing {

class Feed;
class TestJob;

/// The part of an Input that does not depend on its type.
class AnyInput {
 public:
  AnyInput(TestJob& job, Feed& feed) : job_(&job), feed_(&feed) {}

  /// Emits a watermark. One that is not later than the last changes nothing.
  void watermark(Timestamp time) const;
  /// Marks the input idle, so that it holds back no watermark, until its next record or watermark.
  void idle() const;
  /// Says that the input has given all that there is at this moment, which idle() implies.
  void caught_up() const;
  /// Ends the input. When all inputs and sources have ended, the job finishes.
  void end() const;

 protected:
  void emit(std::unique_ptr<engine::Batch> batch) const;

 private:
  TestJob* job_;
  Feed* feed_;
};

/// A stream of parallelism 1 that emits exactly what it is given. Each call runs the job. It is a
/// handle, which lasts as long as its Harness.
template <class T>
class Input : public AnyInput {
 public:
  Input(AnyInput input, OperatorStream<T> stream) : AnyInput(input), stream_(std::move(stream)) {}

  [[nodiscard]] const DataStream<T>& stream() const { return stream_; }

  void push(T record, Timestamp timestamp = no_timestamp) const {
    auto batch = std::make_unique<Records<T>>();
    add(*batch, std::move(record), timestamp);
    emit(std::move(batch));
  }

  /// Emits a range of T or of Timed<T> as one batch.
  template <std::ranges::input_range Range = std::initializer_list<Timed<T>>>
  void push_all(Range&& records) const {
    auto batch = std::make_unique<Records<T>>();
    for (const auto& record : records) {
      if constexpr (std::same_as<std::ranges::range_value_t<Range>, Timed<T>>) {
        add(*batch, record.value, record.timestamp);
      } else {
        add(*batch, record, no_timestamp);
      }
    }
    emit(std::move(batch));
  }

  void push_all(std::initializer_list<T> records) const { push_all(std::span(records)); }

 private:
  static void add(Records<T>& batch, T record, Timestamp timestamp) {
    batch.rows.push_back(std::move(record));
    batch.timestamps.push_back(timestamp);
  }

  OperatorStream<T> stream_;
};

}  // namespace freshet::testing
