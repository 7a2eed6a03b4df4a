#include "freshet/api/source/source_operator.hpp"

#include <algorithm>
#include <list>
#include <utility>

#include "freshet/api/types/migration.hpp"
#include "freshet/engine/exchange/alignment.hpp"

namespace freshet::detail {
namespace {

/// Without a stated drift, a split may lead its group by between one and two times this. Counting
/// records bounds what waits in downstream state, whatever the scale of event time.
constexpr std::size_t lead_records = 8192;

/// Of a bounded source. Each open split holds buffers, and a folder may have thousands of files.
constexpr std::size_t max_open_splits = 64;

/// A split as checkpoints hold it.
struct StoredSplit {
  std::string type;
  std::string position;
  Timestamp newest;
};

struct ActiveSplit {
  /// Counts what was read, and moves the marks.
  void count(std::size_t records) {
    since_mark += records;
    if (since_mark < lead_records) return;
    since_mark = 0;
    older_mark = std::exchange(newer_mark, newest);
  }

  void close() {
    position = reader->position();
    reader.reset();
  }

  /// Stale while there is a reader.
  std::string position;
  Timestamp newest = no_timestamp;
  std::unique_ptr<ErasedReader> reader;
  ReadResult last_read;
  /// Whether it has been found without records since the task last woke.
  bool waiting = false;
  /// What `newest` was one and two leads ago.
  Timestamp newer_mark = no_timestamp;
  Timestamp older_mark = no_timestamp;
  std::size_t since_mark = 0;
};

class SourceOperator final : public engine::Operator, engine::BatchConsumer {
  using Splits = std::list<ActiveSplit>;

 public:
  SourceOperator(std::shared_ptr<const ErasedSource> source, EventTime event_time)
      : source_(std::move(source)), event_time_(std::move(event_time)) {}

  void attach(engine::OperatorContext& task) override {
    task_ = &task;
    context_ = RuntimeContext(task);
    stored_ = context_.operator_list_state<StoredSplit>("splits");
    for (const StoredSplit& split : stored_.get()) {
      const Migration migrate(from_bytes<Type>(split.type), source_->split_type());
      splits_.push_back({.position = migrate(split.position), .newest = split.newest});
    }
  }

  void process(std::size_t /*input*/, engine::Batch& batch) override {
    for (std::string& split : static_cast<Records<std::string>&>(batch).rows) {
      splits_.push_back({.position = std::move(split)});
    }
  }

  engine::Polled poll(std::size_t max_rows) override {
    using enum engine::Polled::State;
    // Until all splits are known, one that is still to come may be the furthest behind.
    if (task_->watermark() != end_of_time) return {.state = waiting};
    publish_progress();
    if (splits_.empty()) return {.state = done};

    if (const auto split = choose(); split != splits_.end() && may_read(*split)) {
      return {.state = busy, .rows = read(split, max_rows)};
    }
    SteadyTime until = SteadyTime::max();
    for (ActiveSplit& split : splits_) {
      if (std::exchange(split.waiting, false)) until = std::min(until, split.last_read.until);
    }
    return {.state = waiting, .until = until};
  }

  engine::Progress output_progress(const engine::Progress& reached) override {
    if (!reached.ended() || splits_.empty()) return {};
    return {
        event_time_.watermark(std::ranges::min_element(splits_, {}, &ActiveSplit::newest)->newest)};
  }

  void snapshot(CheckpointId /*id*/) override {
    const std::string type = to_bytes(source_->split_type());
    stored_.clear();
    for (const ActiveSplit& split : splits_) {
      stored_.add({type, split.reader ? split.reader->position() : split.position, split.newest});
    }
  }

  void flush() override {}

 private:
  /// The first of those furthest behind that may have records.
  Splits::iterator choose() {
    // Splits that wait get another look now and then, or a busy one would shut them out.
    constexpr std::size_t reads_between_looks = 16;
    const bool look_again = ++reads_ % (reads_between_looks * splits_.size()) == 0;
    auto chosen = splits_.end();
    for (auto split = splits_.begin(); split != splits_.end(); ++split) {
      if (look_again) split->waiting = false;
      if (split->waiting) continue;
      if (chosen == splits_.end() || split->newest < chosen->newest) chosen = split;
    }
    return chosen;
  }

  bool may_read(const ActiveSplit& split) {
    engine::AlignmentMember* member = task_->alignment();
    if (member == nullptr) return true;
    const auto& drift = event_time_.alignment.max_drift;
    return member->group_reached(drift ? earlier_by(split.newest, *drift) : split.older_mark);
  }

  void publish_progress() {
    engine::AlignmentMember* member = task_->alignment();
    if (member == nullptr) return;
    Timestamp slowest = end_of_time;
    for (const ActiveSplit& split : splits_) {
      if (split.last_read.state == ReadResult::State::caught_up) continue;
      slowest = std::min(slowest, split.newest);
    }
    member->publish(slowest);
  }

  std::size_t read(Splits::iterator split, std::size_t max_rows) {
    if (!split->reader) open(*split);
    reading_ = &*split;
    rows_read_ = 0;
    split->last_read = split->reader->read(max_rows);
    split->count(rows_read_);
    split->waiting = split->last_read.state != ReadResult::State::more;
    if (split->last_read.state == ReadResult::State::end) {
      splits_.erase(split);
    } else if (!source_->bounded()) {
      splits_.splice(splits_.end(), splits_, split);
    }
    return rows_read_;
  }

  void open(ActiveSplit& split) {
    if (source_->bounded()) {
      std::size_t open_count = 0;
      ActiveSplit* furthest = nullptr;
      for (ActiveSplit& other : splits_) {
        if (!other.reader) continue;
        ++open_count;
        if (furthest == nullptr || other.newest >= furthest->newest) furthest = &other;
      }
      if (open_count >= max_open_splits) furthest->close();
    }
    split.reader = source_->open(context_, split.position, *this);
  }

  /// Takes what the split in hand has collected.
  void consume(engine::Batch& batch) override {
    reading_->newest = event_time_.stamp(batch, reading_->newest);
    rows_read_ += batch.size();
    task_->output().consume(batch);
  }

  std::shared_ptr<const ErasedSource> source_;
  EventTime event_time_;
  engine::OperatorContext* task_ = nullptr;
  RuntimeContext context_;
  OperatorListState<StoredSplit> stored_;
  Splits splits_;
  ActiveSplit* reading_ = nullptr;
  std::size_t rows_read_ = 0;
  std::size_t reads_ = 0;
};

}  // namespace

std::unique_ptr<engine::Operator> make_source_operator(std::shared_ptr<const ErasedSource> source,
                                                       EventTime event_time) {
  return std::make_unique<SourceOperator>(std::move(source), std::move(event_time));
}

}  // namespace freshet::detail
