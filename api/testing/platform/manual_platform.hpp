#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

#include "freshet/api/testing/platform/fiber_pool.hpp"
#include "freshet/api/testing/platform/memory_storage.hpp"
#include "freshet/api/testing/platform/scheduler.hpp"

namespace freshet::testing {

/// A process on one thread, whose clocks move only when they are told to. The wall clock starts in
/// 1970. Storage is the real file system, apart from one folder in memory.
class ManualPlatform final : public Platform {
 public:
  static constexpr std::string_view memory_uri = "memory://checkpoints";

  ManualPlatform(std::uint64_t seed, bool rocksdb);
  ManualPlatform(const ManualPlatform&) = delete;
  ManualPlatform& operator=(const ManualPlatform&) = delete;
  ~ManualPlatform() override;

  [[nodiscard]] Scheduler& scheduler() { return scheduler_; }
  /// What lies under `memory_uri`.
  [[nodiscard]] Files& files() { return files_; }

  /// Makes the wall clock jump. The steady clock follows it forwards.
  void set_wall_time(Timestamp time);
  /// Starts another series of random numbers, so that ids differ from those of other series.
  void start_series(std::uint64_t series);
  /// Calls a function that waits, and runs the executors until it returns.
  void call_on_fiber(Callback function);

  SteadyTime now() override { return scheduler_.now(); }
  Timestamp wall_time() override { return wall_time_; }
  std::uint64_t random() override;
  std::unique_ptr<Executor> make_executor(std::string name) override;
  void run_in_pool(Callback work) override;
  std::shared_ptr<Storage> open_storage(const std::string& uri) override;
  std::unique_ptr<engine::StateStoreFactory> make_state_stores(const std::string& directory,
                                                               std::size_t memory_bytes) override;

 private:
  std::uint64_t seed_;
  bool rocksdb_;
  std::atomic<std::uint64_t> draws_ = 0;
  std::atomic<Timestamp> wall_time_;
  Files files_;
  Scheduler scheduler_;
  std::unique_ptr<Executor> executor_;
  FiberPool pool_{*this};
};

}  // namespace freshet::testing
