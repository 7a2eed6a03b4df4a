#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "freshet/engine/exchange/batch.hpp"
#include "freshet/engine/exchange/frame.hpp"
#include "freshet/engine/exchange/progress.hpp"
#include "freshet/engine/exec/signal.hpp"

namespace freshet::engine {

/// What travels on a channel. Its parts take effect in this order.
struct Parcel {
  std::unique_ptr<Batch> batch;
  Progress progress;
  /// A checkpoint's id.
  std::optional<std::uint64_t> barrier;
  /// Nothing follows.
  bool closes = false;

  /// The credit that the batch takes: its size, and the producer's estimate of its memory.
  std::size_t rows = 0;
  std::size_t bytes = 0;
};

/// Carries parcels in order from one subtask to another. Rows need credit, which the consumer
/// returns as it works, so the queue is bounded and never has to refuse a parcel.
///
/// Inside a process both ends share one object, and batches move by pointer. Between processes each
/// end has its own, and they exchange frames. Each end is used by one fiber.
class Channel {
 public:
  /// `remote` is empty unless the other end is in another process.
  Channel(std::uint64_t id, const Batch& prototype, std::size_t window_bytes, SendFrame remote)
      : id_(id), prototype_(prototype), window_bytes_(window_bytes), remote_(std::move(remote)) {}

  /// How many rows a batch should have at present.
  [[nodiscard]] std::size_t batch_rows() const;
  [[nodiscard]] std::size_t batch_bytes() const;
  [[nodiscard]] bool has_credit() const {
    return rows_under_way_ < window_rows_ && bytes_under_way_ < window_bytes_;
  }
  /// Suspends the fiber until there is credit, if the parcel has rows.
  void send(Parcel parcel);

  /// Call it before the producer starts.
  void wake_consumer_with(Signal signal) { arrived_ = std::move(signal); }
  std::optional<Parcel> receive();
  /// Returns a parcel's credit, and says how many rows may be under way from now on.
  void acknowledge(const Parcel& parcel, std::size_t window_rows);

  /// Takes a frame from the other end, whose body starts at `body`. Any thread may call it.
  void receive_frame(FrameKind kind, std::string frame, std::size_t body);

 private:
  struct Queued {
    Parcel parcel;
    /// Rows from another process stay encoded until the consumer takes them.
    std::string frame;
    std::size_t rows_start = 0;
  };

  void enqueue(Queued queued);
  void return_credit(std::size_t rows, std::size_t bytes, std::size_t window_rows);

  std::uint64_t id_;
  const Batch& prototype_;
  std::size_t window_bytes_;
  SendFrame remote_;

  /// Small until the consumer has shown its pace.
  std::atomic<std::size_t> window_rows_ = 8;
  std::atomic<std::size_t> rows_under_way_ = 0;
  std::atomic<std::size_t> bytes_under_way_ = 0;
  Signal credited_;

  std::mutex mutex_;
  std::deque<Queued> queue_;
  std::atomic<bool> has_parcels_ = false;
  Signal arrived_;
};

}  // namespace freshet::engine
