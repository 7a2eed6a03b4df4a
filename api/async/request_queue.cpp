#include "freshet/api/async/request_queue.hpp"

#include <algorithm>
#include <utility>

namespace freshet::detail {

Request& RequestQueue::add(std::unique_ptr<Request> request) {
  request->ticket.request = next_number_;
  return *requests_.emplace_hint(requests_.end(), next_number_++, std::move(request))->second;
}

void RequestQueue::settle(Request& request, std::unique_ptr<Outcome> results) {
  request.results = std::move(results);
  if (ordered_) return;
  if (const std::uint64_t number = request.ticket.request; number < fence_) {
    ready_.push_back(number);
  } else {
    fenced_.insert(number);
  }
}

std::unique_ptr<Request> RequestQueue::pop() {
  auto next = requests_.begin();
  if (ordered_) {
    if (next == requests_.end() || !next->second->results || next->first >= fence_) return nullptr;
  } else {
    if (ready_.empty()) return nullptr;
    next = requests_.find(ready_.front());
    ready_.pop_front();
  }
  return std::move(requests_.extract(next).mapped());
}

void RequestQueue::mark(std::uint64_t position, const engine::Progress& progress) {
  if (progress == (marks_.empty() ? passed_ : marks_.back().progress)) return;
  // A mark that moves no watermark can wait for the next, so these cannot pile up behind one slow
  // request. The first stays, or it might never pass.
  const std::size_t count = marks_.size();
  if ((count > 0 && marks_.back().position == position) ||
      (count > 1 && marks_.back().progress.watermark == marks_[count - 2].progress.watermark)) {
    marks_.pop_back();
  }
  marks_.push_back({.position = position, .progress = progress});
  move_fence();
}

bool RequestQueue::pass_marks() {
  const std::uint64_t oldest = requests_.empty() ? next_number_ : requests_.begin()->first;
  const Timestamp before = passed_.watermark;
  for (; !marks_.empty() && marks_.front().position <= oldest; marks_.pop_front()) {
    passed_ = marks_.front().progress;
  }
  if (passed_.watermark == before) return false;
  move_fence();
  return true;
}

void RequestQueue::move_fence() {
  const auto first = std::ranges::find_if(
      marks_, [&](const Mark& mark) { return mark.progress.watermark > passed_.watermark; });
  fence_ = first == marks_.end() ? no_fence : first->position;
  const auto end = fenced_.lower_bound(fence_);
  ready_.insert(ready_.end(), fenced_.begin(), end);
  fenced_.erase(fenced_.begin(), end);
}

}  // namespace freshet::detail
