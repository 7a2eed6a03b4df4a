#include "freshet/engine/state/backing_store.hpp"

#include <algorithm>
#include <format>
#include <utility>

namespace freshet::engine {
namespace {

constexpr std::size_t smallest_run = std::size_t{64} << 10;
constexpr std::size_t largest_run = std::size_t{256} << 20;

}  // namespace

BackingStore::BackingStore(const KeyedBackendSetup& setup)
    : setup_(setup), queue_(std::make_unique<WriteQueue>(setup.platform, setup.wake)) {}

BackingStore::~BackingStore() {
  queue_.reset();
  upload_.reset();
  if (store_) offload([this] { store_.reset(); });
}

void BackingStore::open(std::vector<StoreFile> files) {
  files_ = std::move(files);
  store_ = offload([this] { return setup_.stores.open(setup_.checkpoints, files_); });
}

void BackingStore::write(WriteRun::Change change) {
  run_.add(change);
  submit_if_full();
}

void BackingStore::erase_prefix(std::string_view prefix) {
  run_.erase_prefix(prefix);
  submit_if_full();
}

void BackingStore::submit_if_full() {
  if (run_.bytes() < std::clamp(buffer_bytes_ / 4, smallest_run, largest_run)) return;
  submit_run(run_.successor());
  queue_->wait_for_backlog(buffer_bytes_ / 2);
}

void BackingStore::submit_run(WriteRun next) {
  WriteRun run = std::exchange(run_, std::move(next));
  const std::size_t bytes = run.bytes();
  if (bytes == 0) return;
  written_since_checkpoint_ = true;
  queue_->push(bytes, [this, run = std::move(run)]() mutable {
    if (!store_) store_ = setup_.stores.open(setup_.checkpoints, {});
    run.sort();
    store_->write(run);
  });
}

bool BackingStore::ready_for_more() const {
  if (queue_->backlog() <= buffer_bytes_ / 4) return true;
  queue_->wait_briefly();
  return false;
}

void BackingStore::drain() {
  submit_run();
  queue_->wait_for_backlog(0);
}

void BackingStore::begin_checkpoint() {
  submit_run();
  queue_->push(1, [this, changed = std::exchange(written_since_checkpoint_, false)] {
    start_upload(changed || (store_ && store_->is_shrinking()) ? store_->checkpoint() : nullptr);
  });
}

void BackingStore::start_upload(StateStore::Upload upload) {
  // Outside the queue, so that later writes do not wait for slow storage.
  auto send = [this, upload = std::move(upload)]() mutable {
    if (!upload) return;
    const std::string prefix =
        std::format("shared/{:016x}{:016x}-", setup_.platform.random(), setup_.platform.random());
    files_ = upload(setup_.checkpoints, prefix, files_);
  };
  const std::scoped_lock lock(upload_mutex_);
  upload_.emplace(setup_.platform, std::move(send), [wake = setup_.wake] { wake.notify(); });
}

std::optional<std::vector<StoreFile>> BackingStore::take_checkpoint() {
  queue_->throw_if_failed();
  std::unique_lock lock(upload_mutex_);
  if (!upload_ || !upload_->done()) return std::nullopt;
  const Work upload = std::move(*upload_);
  upload_.reset();
  lock.unlock();
  upload.get();
  return files_;
}

}  // namespace freshet::engine
