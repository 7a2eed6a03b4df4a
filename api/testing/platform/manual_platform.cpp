#include "freshet/api/testing/platform/manual_platform.hpp"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <format>
#include <utility>

#include "freshet/api/testing/platform/memory_state_store.hpp"
#include "freshet/engine/base/bytes.hpp"
#include "freshet/engine/exec/fiber.hpp"

namespace freshet::testing {

ManualPlatform::ManualPlatform(std::uint64_t seed, bool rocksdb)
    : seed_(seed),
      rocksdb_(rocksdb),
      scheduler_(seed),
      executor_(scheduler_.make_executor(*this)) {}

ManualPlatform::~ManualPlatform() {
  call_on_fiber([this] { pool_.stop(); });
}

void ManualPlatform::set_wall_time(Timestamp time) {
  const Timestamp before = wall_time_.exchange(time);
  if (time <= before) return;
  // The steady clock has the shorter range, so it follows a jump for a few years at most.
  const auto longest = std::chrono::floor<Duration>((SteadyTime::max() - now()) / 64);
  scheduler_.advance_to(now() + (time - std::max(before, earlier_by(time, longest))));
}

void ManualPlatform::start_series(std::uint64_t series) {
  constexpr int draw_bits = 40;
  draws_ = series << draw_bits;
}

void ManualPlatform::call_on_fiber(Callback function) {
  const Fiber fiber(*executor_, std::move(function));
  while (!fiber.done()) {
    if (scheduler_.run_one() || scheduler_.step()) continue;
    scheduler_.await_post(std::chrono::seconds(1));
  }
}

std::uint64_t ManualPlatform::random() {
  return stable_hash(std::format("{} {}", seed_, ++draws_));
}

std::unique_ptr<Executor> ManualPlatform::make_executor(std::string /*name*/) {
  return scheduler_.make_executor(*this);
}

void ManualPlatform::run_in_pool(Callback work) {
  // By way of the executor, because the caller may be another thread.
  executor_->post([this, work = std::move(work)]() mutable { pool_.run(std::move(work)); });
}

std::shared_ptr<Storage> ManualPlatform::open_storage(const std::string& uri) {
  return uri == memory_uri ? open_memory_storage(files_, uri) : system_platform().open_storage(uri);
}

std::unique_ptr<engine::StateStoreFactory> ManualPlatform::make_state_stores(
    const std::string& /*directory*/, std::size_t memory_bytes) {
  if (!rocksdb_) return make_memory_stores();
  const std::string name = std::format("freshet-{:016x}", system_platform().random());
  return system_platform().make_state_stores(std::filesystem::temp_directory_path() / name,
                                             memory_bytes);
}

}  // namespace freshet::testing
