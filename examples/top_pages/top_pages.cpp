// Every five minutes, prints the three pages that were viewed most in the last quarter of an hour.

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <format>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include <freshet/freshet.hpp>

namespace {

using namespace std::chrono_literals;
using freshet::Collector;
using freshet::Timestamp;
using freshet::TimeWindow;

struct View {
  std::string page;
  Timestamp time;
};

struct PageViews {
  std::string page;
  std::int64_t views = 0;
};

/// Half an hour of traffic, a view a second and a little out of order, in which a sale catches on.
View make_view(std::uint64_t index) {
  constexpr std::array<std::string_view, 10> usual{"/", "/search", "/",     "/cart",   "/search",
                                                   "/", "/help",   "/cart", "/search", "/"};
  constexpr Timestamp nine_o_clock = std::chrono::sys_days(2026y / 3 / 2) + 9h;
  const bool is_on_sale = index >= 900 && index % 10 < 5;
  return {.page = std::string(is_on_sale ? "/sale" : usual[index % usual.size()]),
          .time = nine_o_clock + std::chrono::seconds(index ^ 3U)};
}

/// Because it can merge, a view is counted once, and not once for each of its windows.
struct CountViews : freshet::AggregateFunction<View, std::int64_t> {
  std::int64_t create_accumulator() override { return 0; }
  void add(const View& /*view*/, std::int64_t& count) override { ++count; }
  std::int64_t get_result(const std::int64_t& count) override { return count; }
  void merge(std::int64_t& into, std::int64_t other) { into += other; }
};

void name_page(const std::string& page, const TimeWindow& /*window*/, std::int64_t views,
               Collector<PageViews>& out) {
  out.collect({page, views});
}

/// Holds only the leaders, however many pages there are.
struct TopThree : freshet::AggregateFunction<PageViews, std::vector<PageViews>> {
  std::vector<PageViews> create_accumulator() override { return {}; }
  void add(const PageViews& page, std::vector<PageViews>& top) override {
    const auto rank = [](const PageViews& of) { return std::tuple(-of.views, of.page); };
    top.insert(std::ranges::upper_bound(top, rank(page), {}, rank), page);
    if (top.size() > 3) top.pop_back();
  }
  std::vector<PageViews> get_result(const std::vector<PageViews>& top) override { return top; }
};

void report(const TimeWindow& window, const std::vector<PageViews>& top,
            Collector<std::string>& out) {
  std::string line = std::format("{:%R}", window.end);
  for (const auto& [page, views] : top) line += std::format("  {} {}", page, views);
  out.collect(line);
}

}  // namespace

int main(int argc, char** argv) {
  return freshet::run(argc, argv, [](freshet::Environment& env) {
    env.from_source(freshet::GeneratorSource(1800, make_view),
                    freshet::WatermarkStrategy<View>::for_bounded_out_of_orderness(3s)
                        .with_timestamp_assigner(&View::time))
        .key_by(&View::page)
        .window(freshet::SlidingEventTimeWindows::of(15min, 5min))
        .aggregate(CountViews(), name_page)
        // A result has the last millisecond of its window, so those of one window meet here.
        .window_all(freshet::TumblingEventTimeWindows::of(5min))
        .aggregate(TopThree(), report)
        .print()
        .set_parallelism(1);
  });
}
