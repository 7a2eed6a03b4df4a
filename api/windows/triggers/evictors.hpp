#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "freshet/api/windows/limits.hpp"
#include "freshet/api/windows/state/record_chunks.hpp"
#include "freshet/api/windows/window.hpp"

namespace freshet {

/// The records of a window that fires, in order of arrival. It lasts for one call.
template <class T>
class EvictableRecords {
 public:
  EvictableRecords(const detail::RecordChunks<T>& chunks, detail::Pane& pane)
      : chunks_(chunks), pane_(pane) {}

  [[nodiscard]] std::size_t size() const { return pane_.records; }
  /// There is one.
  [[nodiscard]] TimestampedValue<T> back() const { return chunks_.read(pane_.last).records.back(); }

  /// Calls `function(const TimestampedValue<T>&)` on each.
  template <class Function>
  void for_each(Function function) {
    remove_if([&](const TimestampedValue<T>& record) {
      function(record);
      return false;
    });
  }

  /// Calls `unwanted(const TimestampedValue<T>&)` once on each, in order, and removes those for
  /// which it is true. It must not use this object.
  template <class Predicate>
  void remove_if(Predicate unwanted) {
    chunks_.remove_if(pane_, unwanted);
  }

 private:
  const detail::RecordChunks<T>& chunks_;
  detail::Pane& pane_;
};

namespace detail {
class WindowRuntime;
}

class EvictorContext {
 public:
  explicit EvictorContext(detail::WindowRuntime& runtime) : runtime_(&runtime) {}

  [[nodiscard]] Timestamp current_watermark() const;
  [[nodiscard]] Timestamp current_processing_time() const;

 private:
  detail::WindowRuntime* runtime_;
};

/// Removes records from a window for good, before or after its function sees them. Neither call
/// comes for an empty window.
template <class T, class W = TimeWindow>
class Evictor {
 public:
  using Window = W;

  virtual ~Evictor() = default;
  virtual void evict_before(EvictableRecords<T>& /*records*/, const W& /*window*/,
                            EvictorContext& /*context*/) {}
  virtual void evict_after(EvictableRecords<T>& /*records*/, const W& /*window*/,
                           EvictorContext& /*context*/) {}
};

namespace detail {

/// An evictor for any records and windows, which calls `evict(records)` at one of the two moments.
template <class Evict>
struct StockEvictor {
  using Window = TimeWindow;

  void evict_before(auto& records, const TimeWindow& /*window*/, EvictorContext& /*context*/) {
    if (!after) evict(records);
  }
  void evict_after(auto& records, const TimeWindow& /*window*/, EvictorContext& /*context*/) {
    if (after) evict(records);
  }

  Evict evict;
  bool after;
};

}  // namespace detail

// The stock evictors act before the window's function, unless `evict_after` is set.

struct CountEvictor {
  /// Keeps the last `count` records.
  static auto of(std::int64_t count, bool evict_after = false) {
    const auto kept = static_cast<std::size_t>(detail::checked_count(count, "an evictor's count"));
    const auto evict = [kept](auto& records) {
      std::size_t left = records.size();
      if (left > kept) records.remove_if([&](const auto&) { return left-- > kept; });
    };
    return detail::StockEvictor{evict, evict_after};
  }
};

struct TimeEvictor {
  /// Keeps the records that are less than `span` older than the newest.
  static auto of(Duration span, bool evict_after = false) {
    const auto evict = [span = detail::checked_span(span, "an evictor's span")](auto& records) {
      Timestamp newest = no_timestamp;
      records.for_each([&](const auto& record) {
        newest = std::max(newest, detail::checked_timestamp(record.timestamp));
      });
      records.remove_if([&](const auto& record) { return record.timestamp <= newest - span; });
    };
    return detail::StockEvictor{evict, evict_after};
  }
};

struct DeltaEvictor {
  /// Keeps the records for which `delta(record, last)` is below `threshold`.
  template <class Delta>
  static auto of(double threshold, Delta delta, bool evict_after = false) {
    auto evict = [threshold,
                  delta = std::move(delta)]<class T>(EvictableRecords<T>& records) mutable {
      static_assert(std::is_invocable_r_v<double, Delta&, const T&, const T&>,
                    "DeltaEvictor::of() takes a function double(const T& value, const T& last).");
      const T last = records.back().value;
      records.remove_if([&](const TimestampedValue<T>& record) {
        return static_cast<double>(delta(record.value, last)) >= threshold;
      });
    };
    return detail::StockEvictor{std::move(evict), evict_after};
  }
};

}  // namespace freshet
