#pragma once

// Jobs on a simulated cluster, in which minutes pass in no time.

#include <algorithm>
#include <vector>

#include "tests/api/support.hpp"
#include "tests/sim/cluster.hpp"

namespace freshet::test {

/// Runs a job until it ends or `limit` has passed, and returns its last status.
inline engine::JobStatus simulate(const Environment& env, Duration limit, std::uint64_t seed = 1) {
  const engine::JobGraph graph = env.compile();
  sim::World world(seed);
  engine::JobStatus status;
  world.run([&] {
    sim::Cluster cluster(world, graph);
    const Fiber deadline(*this_fiber::executor(), [&] {
      this_fiber::sleep_for(limit);
      cluster.cancel();
    });
    status = cluster.run();
  });
  if (status.failure) throw Error(*status.failure);
  return status;
}

/// A record of a LiveSource.
struct Arrival {
  /// When it appears, from the opening of its split.
  Duration after{};
  Timestamp time;
};

/// Endless partitions in which records appear as time passes.
class LiveSource final : public Source<Arrival, ListPosition> {
 public:
  explicit LiveSource(std::vector<std::vector<Arrival>> partitions)
      : partitions_(std::move(partitions)) {}

  std::vector<ListPosition> enumerate_splits(RuntimeContext&, std::size_t) const override {
    std::vector<ListPosition> splits;
    while (splits.size() < partitions_.size()) splits.push_back({splits.size()});
    return splits;
  }

  std::unique_ptr<SplitReader<Arrival, ListPosition>> create_reader(
      RuntimeContext& context, ListPosition split) const override {
    return std::make_unique<Reader>(partitions_[split.list], context.platform(), split);
  }

 private:
  struct Reader final : SplitReader<Arrival, ListPosition> {
    Reader(const std::vector<Arrival>& records, Platform& platform, ListPosition place)
        : records(records), platform(platform), opened(platform.now()), place(place) {}

    ReadResult read(Collector<Arrival>& out, std::size_t max_records) override {
      for (; place.next < records.size(); ++place.next) {
        const SteadyTime due = opened + records[place.next].after;
        if (due > platform.now()) return ReadResult::caught_up(due);
        if (max_records-- == 0) return ReadResult::more();
        out.collect(records[place.next]);
      }
      return ReadResult::caught_up();
    }

    [[nodiscard]] ListPosition position() const override { return place; }

    const std::vector<Arrival>& records;
    Platform& platform;
    SteadyTime opened;
    ListPosition place;
  };

  std::vector<std::vector<Arrival>> partitions_;
};

/// `count` records that appear `gap` apart, from `start` on, with event times a second apart.
inline std::vector<Arrival> arrivals(int count, Duration gap, Duration start = {}) {
  std::vector<Arrival> records(count);
  for (int i = 0; i < count; ++i) records[i] = {start + (i * gap), Timestamp(i * 1s)};
  return records;
}

/// Ends a stream in a sink that takes `each` for a record.
template <class T>
DataStreamSink slow_sink(const DataStream<T>& stream, SteadyTime::duration each) {
  return stream.sink_to([each](const T&) { this_fiber::sleep_for(each); })
      .name("slow")
      .set_parallelism(1);
}

}  // namespace freshet::test
