// Whole jobs on real threads, RocksDB and checkpoint folders.

#include <atomic>
#include <thread>

#include "freshet/engine/config/options.hpp"
#include "tests/order/support.hpp"
#include "tests/support/paths.hpp"

namespace freshet::order_test {
namespace {

/// Counts its calls, and fails for good when a checkpoint that followed `after` of them completes.
struct Fuse {
  std::atomic<std::int64_t> calls = 0;
  std::atomic<std::int64_t> after = std::numeric_limits<std::int64_t>::max();
  std::atomic<std::int64_t> calls_at_checkpoint = 0;
};

class Blow final : public OneInputOperator<Event, Event> {
 public:
  explicit Blow(Fuse* fuse) : fuse_(fuse) {}

  void process_batch(Records<Event>& records) override {
    for_each(records, [&](Event& row) { out().collect(row); });
    fuse_->calls += static_cast<std::int64_t>(records.size());
  }
  void snapshot(CheckpointId) override { fuse_->calls_at_checkpoint = fuse_->calls.load(); }
  void on_checkpoint_complete(CheckpointId) override {
    if (fuse_->calls_at_checkpoint >= fuse_->after) throw Error("blown");
  }

 private:
  Fuse* fuse_;
};

Environment environment(const test::TempDir& checkpoints, std::int64_t parallelism) {
  Environment env;
  env.set_parallelism(parallelism);
  env.enable_checkpointing(5ms)
      .config()
      .set("restart-strategy.type", "none")
      .set("execution.checkpointing.dir", checkpoints.path());
  return env;
}

TEST_CASE("orders miss no customer, though the job is killed while those load") {
  constexpr int customer_count = 1000;
  constexpr int order_count = 100'000;
  // A source with another reader cannot pause, so its records wait in the checkpoint.
  const bool pauses = GENERATE(true, false);
  CAPTURE(pauses);
  const test::TempDir checkpoints;
  const CollectSink<Event> sink;
  Fuse fuse;
  std::atomic<int> orders_read = 0;

  const auto run = [&](std::int64_t parallelism, double rate) {
    Environment env = environment(checkpoints, parallelism);
    const auto customer = [](std::uint64_t i) {
      return Event(static_cast<int>(i), 2 * static_cast<int>(i));
    };
    const auto order = [&](std::uint64_t i) {
      ++orders_read;
      return Event(static_cast<int>(i) % customer_count, static_cast<int>(i));
    };
    const auto customers =
        env.from_source(ThrottledSource(GeneratorSource(customer_count, customer), rate))
            .transform<Blow>("blow", &fuse);
    const auto orders = env.from_source(GeneratorSource(order_count, order));
    if (!pauses) orders.sink_to([](Event) {});
    customers.connect(orders)
        .key_by(&Event::key, &Event::key)
        .load_first()
        .process(Enrich())
        .sink_to(sink);
    return env.execute();
  };

  fuse.after = 20;
  CHECK_THROWS_WITH(run(2, 20), ContainsSubstring("blown"));
  CHECK((orders_read == 0) == pauses);
  fuse.after = std::numeric_limits<std::int64_t>::max();
  CHECK(run(3, 2000).restored_checkpoint.has_value());

  std::vector<Event> expected(order_count);
  for (int i = 0; i < order_count; ++i) expected[i] = {i, 2 * (i % customer_count)};
  CHECK((sorted(sink.records()) == expected));
}

TEST_CASE("a backlog far larger than memory is sorted, and checkpoints pass while it leaves") {
  // In random order, and with no watermark before the end, so that all blocks overlap.
  constexpr int count = 200'000;
  constexpr std::uint64_t stride = 77'777;
  const test::TempDir checkpoints;
  const CollectSink<Event> sink;
  Fuse fuse;

  const auto run = [&](std::int64_t parallelism, std::chrono::microseconds pause) {
    Environment env = environment(checkpoints, parallelism);
    env.config().set(std::string(options::worker_memory.key), "1mb");
    const auto event = [](std::uint64_t i) {
      return Event(static_cast<int>(i % 4), static_cast<int>(i * stride % count));
    };
    env.from_source(GeneratorSource(count, event),
                    WatermarkStrategy<Event>::for_bounded_out_of_orderness(Duration(count))
                        .with_timestamp_assigner([](const Event& row) { return at(row.value); }))
        .key_by(&Event::key)
        .in_event_time_order()
        .reduce([pause](Event last, Event next) {
          std::this_thread::sleep_for(pause);
          if (next.value <= last.value) throw Error("out of order");
          return next;
        })
        .transform<Blow>("blow", &fuse)
        .sink_to(sink);
    return env.execute();
  };

  fuse.after = 100;
  CHECK_THROWS_WITH(run(2, 1000us), ContainsSubstring("blown"));
  CHECK(fuse.calls_at_checkpoint < count);
  fuse.after = std::numeric_limits<std::int64_t>::max();
  CHECK(run(3, 0us).restored_checkpoint.has_value());
  CHECK(std::ranges::equal(
      sorted(sink.records() | std::views::transform(&Event::value) | std::ranges::to<Ints>()),
      std::views::iota(0, count)));
}

}  // namespace
}  // namespace freshet::order_test
