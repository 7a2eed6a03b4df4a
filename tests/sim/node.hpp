#pragma once

#include <memory>
#include <string>
#include <utility>

#include "freshet/api/testing/platform/fiber_pool.hpp"
#include "tests/sim/world.hpp"

namespace freshet::sim {

/// One simulated process. Its storage is the world's files, reached with delays and through
/// World::on_point. Make and destroy it inside World::run().
class Node final : public Platform {
 public:
  Node(World& world, std::string name);

  /// Cuts the node off: from now on its storage calls fail and change nothing. Its fibers run on
  /// until their owner unwinds them, so that nothing they tidy up is seen.
  void crash() { alive_ = false; }
  [[nodiscard]] bool alive() const { return alive_; }

  /// Sets how far its wall clock is ahead of the world's.
  void skew_wall_clock(Duration skew) { skew_ = skew; }

  [[nodiscard]] World& world() const { return world_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  /// Its main thread.
  [[nodiscard]] Executor& executor() const { return *executor_; }
  /// Waits for the work in its pool.
  void stop_pool() { pool_.stop(); }

  SteadyTime now() override { return world_.scheduler.now(); }
  Timestamp wall_time() override;
  std::uint64_t random() override { return world_.scheduler.random(); }
  std::unique_ptr<Executor> make_executor(std::string name) override;
  void run_in_pool(Callback work) override { pool_.run(std::move(work)); }
  std::shared_ptr<Storage> open_storage(const std::string& uri) override;
  std::unique_ptr<engine::StateStoreFactory> make_state_stores(const std::string& directory,
                                                               std::size_t memory_bytes) override;

 private:
  World& world_;
  std::string name_;
  bool alive_ = true;
  Duration skew_{};
  std::unique_ptr<Executor> executor_;
  testing::FiberPool pool_{*this};
};

}  // namespace freshet::sim
