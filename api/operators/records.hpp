#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <memory>
#include <span>
#include <utility>

#include <boost/container/vector.hpp>

#include "freshet/api/operators/push_row.hpp"
#include "freshet/api/types/codec.hpp"
#include "freshet/engine/exchange/batch.hpp"

namespace freshet {

namespace detail {

/// Asks for the right to write to memory a little past `end`. A batch's memory was often last read
/// by another core, and taking it back a line at a time stalls the writer.
inline void claim_ahead([[maybe_unused]] const void* end) {
#ifdef __x86_64__
  // __builtin_prefetch() would ask only to read, unless the job were built for a newer processor.
  asm("prefetchw 1024(%0)" : : "r"(end));
#endif
}

}  // namespace detail

/// A batch of records: rows[i] has the timestamp timestamps[i].
template <class T>
class Records final : public engine::Batch {
 public:
  [[nodiscard]] std::span<T> span() { return {rows.data(), rows.size()}; }

  [[nodiscard]] std::size_t bytes(std::size_t first) const override {
    std::size_t total = (size() - first) * (sizeof(T) + sizeof(Timestamp));
    if constexpr (owns_heap<T>) {
      for (std::size_t i = first; i < size(); ++i) total += heap_size(rows[i]);
    }
    return total;
  }

  [[nodiscard]] std::unique_ptr<Batch> make_empty() const override {
    return std::make_unique<Records>();
  }

  [[nodiscard]] std::unique_ptr<Batch> clone() const override {
    return std::make_unique<Records>(*this);
  }

  void reserve(std::size_t count) override {
    rows.reserve(count);
    timestamps.reserve(count);
  }

  void clear() override {
    rows.clear();
    timestamps.clear();
  }

  void take_rows(Batch& source, std::size_t begin, std::size_t end) override {
    T* const from = static_cast<Records&>(source).rows.data();
    rows.insert(rows.end(), std::make_move_iterator(from + begin),
                std::make_move_iterator(from + end));
    const Timestamp* const times = source.timestamps.data();
    timestamps.insert(timestamps.end(), times + begin, times + end);
  }

  void scatter(std::span<const std::uint32_t> targets,
               std::span<const std::unique_ptr<Batch>> outputs) override {
    for (std::size_t i = 0; i < targets.size(); ++i) {
      auto& output = static_cast<Records&>(*outputs[targets[i]]);
      detail::claim_ahead(output.rows.data() + output.rows.size());
      detail::claim_ahead(output.timestamps.data() + output.size());
      detail::push_row(output.rows, std::move(rows[i]));
      output.timestamps.push_back(timestamps[i]);
    }
  }

  void encode_rows(ByteWriter& out) const override {
    for (const T& row : rows) encode(row, out);
  }

  void decode_rows(ByteReader& in) override {
    rows.resize(size());
    for (T& row : rows) decode(in, row);
  }

  /// Not std::vector, which cannot lend a bool by reference.
  boost::container::vector<T> rows;
};

}  // namespace freshet
