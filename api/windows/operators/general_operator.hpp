#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "freshet/api/windows/functions/folds.hpp"
#include "freshet/api/windows/operators/triggered_windows.hpp"
#include "freshet/api/windows/operators/window_operator.hpp"
#include "freshet/api/windows/triggers/evictors.hpp"

namespace freshet::detail {

using TriggerFactory = std::function<std::unique_ptr<AnyTrigger>()>;

template <class T>
using AnyEvictor =
    std::function<void(bool after, EvictableRecords<T>&, const TimeWindow&, EvictorContext&)>;

/// Windows of any assigner, trigger and evictor. Each has an accumulator or, if it has an evictor
/// or no fold, all its records.
template <class T, class Assigner, class Fold, class Emitter>
class GeneralOperator final : public WindowOperator<T, Fold, Emitter>, private PaneContents {
 public:
  /// The evictor may be empty.
  GeneralOperator(const WindowSettings<T>& settings, Assigner assigner, TriggerFactory trigger,
                  AnyEvictor<T> evictor, Fold fold, Emitter emitter)
      : GeneralOperator::WindowOperator(settings, std::move(fold), std::move(emitter)),
        assigner_(std::move(assigner)),
        make_trigger_(std::move(trigger)),
        evictor_(std::move(evictor)) {}

  void open() override {
    const bool keeps_records = !has_fold || evictor_;
    this->open_windows(std::string(Assigner::merges_windows ? "merging " : "") +
                           (keeps_records ? "windows of records" : "windows with a trigger"),
                       /*fires_once=*/false);
    windows_.emplace(this->runtime_, static_cast<PaneContents&>(*this), make_trigger_(),
                     Assigner::merges_windows);
    if (keeps_records) {
      chunks_.emplace(this->runtime_.backend());
    } else if constexpr (has_fold) {
      accumulators_ =
          &declare_column<Accumulators>(this->runtime_.backend(), "freshet.window-accumulators");
    }
  }

  void process_batch(Records<T>& records) override {
    this->add_each(records, [&](const T& value, Timestamp time) {
      value_ = &value;
      timestamp_ = this->out().timestamp();
      assigned_.clear();
      assigner_.assign_windows(value, time, assigned_);
      return windows_->add(value, timestamp_, assigned_);
    });
  }

 private:
  using Acc = Fold::Acc;
  using Accumulators = MapColumn<std::uint64_t, Acc>;
  static constexpr bool has_fold = !std::same_as<Fold, NoFold>;

  void on_alarm(Timestamp time, TimeDomain domain) override { windows_->on_alarm(time, domain); }

  void add_to(Pane& pane, std::uint64_t& ids_made) override {
    if (chunks_) {
      chunks_->append(pane, {*value_, timestamp_}, ids_made);
    } else if constexpr (has_fold) {
      if (pane.records++ == 0) {
        pane.first = ++ids_made;
        accumulators_->put(pane.first, this->fold_.first(*value_));
      } else {
        accumulators_->modify(pane.first, [&](Acc& acc) { this->fold_.add(acc, *value_); });
      }
    }
  }

  void merge(Pane& into, const Pane& later) override {
    if (chunks_) {
      chunks_->join(into, later);
    } else if constexpr (has_fold && Assigner::merges_windows) {
      const Acc taken = *accumulators_->find(later.first);
      accumulators_->remove(later.first);
      accumulators_->modify(into.first, [&](Acc& acc) { this->fold_.merge(acc, taken); });
      into.records += later.records;
    }
  }

  void fire_pane(const TimeWindow& window, Pane& pane) override {
    if (chunks_) {
      evict(/*after=*/false, window, pane);
      fire_records(window, Iterable<T>(*chunks_, pane.first, pane.records));
      evict(/*after=*/true, window, pane);
    } else if constexpr (has_fold) {
      accumulators_->modify(pane.first, [&](const Acc& acc) { this->fire(window, acc); });
    }
  }

  void purge(Pane& pane) override {
    if (chunks_) {
      chunks_->clear(pane);
    } else if constexpr (has_fold) {
      accumulators_->remove(std::exchange(pane, {}).first);
    }
  }

  void retire_window(const TimeWindow& window) override { this->retire(window); }

  void evict(bool after, const TimeWindow& window, Pane& pane) {
    if (!evictor_ || pane.records == 0) return;
    EvictableRecords<T> records(*chunks_, pane);
    EvictorContext context(this->runtime_);
    evictor_(after, records, window, context);
  }

  void fire_records(const TimeWindow& window, const Iterable<T>& records) {
    if constexpr (has_fold) {
      std::optional<Acc> acc;
      if constexpr (requires { this->fold_.empty(); }) acc.emplace(this->fold_.empty());
      records.for_each([&](const T& value) {
        if (acc) {
          this->fold_.add(*acc, value);
        } else {
          acc.emplace(this->fold_.first(value));
        }
      });
      if (acc) this->fire(window, std::move(*acc));
    } else {
      this->out().set_timestamp(window.max_timestamp());
      this->emitter_.emit_all(this->runtime_, window, records, this->out());
    }
  }

  Assigner assigner_;
  TriggerFactory make_trigger_;
  AnyEvictor<T> evictor_;
  std::optional<TriggeredWindows> windows_;
  std::optional<RecordChunks<T>> chunks_;
  Accumulators* accumulators_ = nullptr;

  // The record in hand.
  const T* value_ = nullptr;
  Timestamp timestamp_;
  std::vector<TimeWindow> assigned_;
};

}  // namespace freshet::detail
