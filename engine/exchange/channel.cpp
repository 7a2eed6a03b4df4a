#include "freshet/engine/exchange/channel.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace freshet::engine {
namespace {

/// So that the producer fills one batch while the consumer works on others.
constexpr std::size_t batches_per_window = 4;

void write_marks(const Parcel& parcel, ByteWriter& out) {
  out.write_fixed(parcel.progress.watermark.time_since_epoch().count());
  out.write_fixed(parcel.progress.idle);
  out.write_fixed(parcel.progress.caught_up_at.count());
  out.write_varint(parcel.barrier ? *parcel.barrier + 1 : 0);
  out.write_fixed(parcel.closes);
  out.write_varint(parcel.rows);
  out.write_varint(parcel.bytes);
}

Parcel read_marks(ByteReader& in) {
  Parcel parcel;
  parcel.progress.watermark = Timestamp(Duration(in.read_fixed<Duration::rep>()));
  parcel.progress.idle = in.read_fixed<bool>();
  parcel.progress.caught_up_at = Duration(in.read_fixed<Duration::rep>());
  if (const std::uint64_t barrier = in.read_varint(); barrier != 0) parcel.barrier = barrier - 1;
  parcel.closes = in.read_fixed<bool>();
  parcel.rows = in.read_varint();
  parcel.bytes = in.read_varint();
  return parcel;
}

void write_batch(const Batch& batch, ByteWriter& out) {
  const bool timed =
      std::ranges::any_of(batch.timestamps, [](Timestamp time) { return time != no_timestamp; });
  out.write_fixed(timed);
  if (timed) {
    const std::size_t bytes = batch.size() * sizeof(Timestamp);
    std::memcpy(out.extend(bytes), batch.timestamps.data(), bytes);
  }
  batch.encode_rows(out);
}

void read_batch(ByteReader in, std::size_t rows, Batch& batch) {
  batch.timestamps.assign(rows, no_timestamp);
  if (in.read_fixed<bool>()) {
    const std::string_view bytes = in.read_raw(rows * sizeof(Timestamp));
    std::memcpy(static_cast<void*>(batch.timestamps.data()), bytes.data(), bytes.size());
  }
  batch.decode_rows(in);
}

}  // namespace

std::size_t Channel::batch_rows() const {
  return std::clamp<std::size_t>(window_rows_ / batches_per_window, 1, max_batch_rows);
}

std::size_t Channel::batch_bytes() const {
  return std::min(window_bytes_ / batches_per_window, max_batch_bytes);
}

void Channel::send(Parcel parcel) {
  if (parcel.batch) {
    while (!has_credit()) credited_.wait();
    rows_under_way_ += parcel.rows;
    bytes_under_way_ += parcel.bytes;
  }
  if (!remote_) {
    enqueue({std::move(parcel)});
    return;
  }
  ByteWriter frame = start_frame(FrameKind::parcel, id_);
  write_marks(parcel, frame);
  if (parcel.batch) write_batch(*parcel.batch, frame);
  remote_(frame.take());
}

std::optional<Parcel> Channel::receive() {
  if (!has_parcels_) return std::nullopt;
  std::unique_lock lock(mutex_);
  Queued queued = std::move(queue_.front());
  queue_.pop_front();
  has_parcels_ = !queue_.empty();
  lock.unlock();

  Parcel& parcel = queued.parcel;
  if (parcel.rows > 0 && !parcel.batch) {
    parcel.batch = prototype_.make_empty();
    read_batch(ByteReader(std::string_view(queued.frame).substr(queued.rows_start)), parcel.rows,
               *parcel.batch);
  }
  return std::move(parcel);
}

void Channel::acknowledge(const Parcel& parcel, std::size_t window_rows) {
  if (!remote_) {
    return_credit(parcel.rows, parcel.bytes, window_rows);
    return;
  }
  ByteWriter frame = start_frame(FrameKind::credit, id_);
  for (const std::size_t count : {parcel.rows, parcel.bytes, window_rows}) {
    frame.write_varint(count);
  }
  remote_(frame.take());
}

void Channel::receive_frame(FrameKind kind, std::string frame, std::size_t body) {
  ByteReader in(std::string_view(frame).substr(body));
  if (kind == FrameKind::credit) {
    const std::size_t rows = in.read_varint();
    const std::size_t bytes = in.read_varint();
    return_credit(rows, bytes, in.read_varint());
  } else {
    Parcel parcel = read_marks(in);
    const std::size_t rows_start = frame.size() - in.rest().size();
    enqueue({std::move(parcel), std::move(frame), rows_start});
  }
}

void Channel::enqueue(Queued queued) {
  {
    const std::scoped_lock lock(mutex_);
    const Parcel& parcel = queued.parcel;
    Parcel* const last = queue_.empty() ? nullptr : &queue_.back().parcel;
    // Watermarks need no credit, so they must not pile up before a consumer that has stalled.
    if (parcel.rows == 0 && last != nullptr && !last->barrier) {
      last->progress = parcel.progress;
      last->barrier = parcel.barrier;
      last->closes = parcel.closes;
    } else {
      queue_.push_back(std::move(queued));
    }
    has_parcels_ = true;
  }
  arrived_.notify();
}

void Channel::return_credit(std::size_t rows, std::size_t bytes, std::size_t window_rows) {
  rows_under_way_ -= rows;
  bytes_under_way_ -= bytes;
  window_rows_ = window_rows;
  credited_.notify();
}

}  // namespace freshet::engine
