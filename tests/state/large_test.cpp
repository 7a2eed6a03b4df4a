// One list or map that is several times the memory setting, judged by the process's peak memory.

#include <cstddef>
#include <cstdint>
#include <format>
#include <fstream>
#include <string>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "freshet/api/state/handles.hpp"
#include "tests/state/state_rig.hpp"

namespace freshet::test {
namespace {

constexpr std::size_t memory_setting = std::size_t{64} << 20;
constexpr std::size_t element_bytes = 4000;
constexpr std::uint32_t elements = 4 * memory_setting / element_bytes;

/// How far the process's resident memory has risen at most, since this was made.
class PeakMemory {
 public:
  PeakMemory() {
    std::ofstream("/proc/self/clear_refs") << "5";
    start_ = peak();
  }

  [[nodiscard]] std::size_t rise() const {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    return 0;  // Sanitizers keep freed memory.
#else
    return peak() - start_;
#endif
  }

 private:
  static std::size_t peak() {
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word && word != "VmHWM:";) {
    }
    std::size_t kibibytes = 0;
    status >> kibibytes;
    REQUIRE(kibibytes > 0);
    return kibibytes << 10;
  }

  std::size_t start_ = 0;
};

std::string element(std::uint32_t number) {
  return std::to_string(number).append(element_bytes, '.');
}

/// A list or a map behind one face, which counts the right elements.
struct Collection {
  Collection(engine::KeyedBackend& backend, bool is_map, const StateTtlConfig& ttl)
      : is_map(is_map),
        list(backend, "list", ttl, {.has_event_time = true}),
        map(backend, "map", ttl, {.has_event_time = true}) {}

  void add(std::uint32_t number) const {
    is_map ? map.put(number, element(number)) : list.add(element(number));
  }

  [[nodiscard]] std::uint32_t count_from(std::uint32_t first) const {
    std::uint32_t right = 0;
    list.for_each(
        [&](const std::string& text) { right += std::uint32_t{text == element(first++)}; });
    map.for_each([&](std::uint32_t number, const std::string& text) {
      right += std::uint32_t{text == element(number)};
    });
    return right;
  }

  bool is_map;
  ListState<std::string> list;
  MapState<std::uint32_t, std::string> map;
};

}  // namespace

TEST_CASE("one list or map may be several times the memory setting") {
  const bool is_map = GENERATE(false, true);
  CAPTURE(is_map);
  const StateTtlConfig ttl(Duration(100));
  const StateTtlConfig no_ttl = ttl.set_update_type(StateTtlConfig::UpdateType::disabled);
  StateRig rig(Store::rocks, memory_setting);
  const PeakMemory memory;
  const auto within_memory = [&](const char* step) {
    CAPTURE(step);
    // The allocator keeps freed pages for a second, which counts at so small a setting.
    CHECK(memory.rise() < 2 * memory_setting);
  };

  // All is added for one record, while a snapshot is under way and another state is being changed.
  auto backend = rig.start();
  Collection held(*backend, is_map, no_ttl);
  select_key(*backend, "a");
  held.add(0);
  backend->release();
  backend->begin_snapshot();
  select_key(*backend, "a");
  ValueState<std::uint32_t>(*backend, "count").modify([&](std::uint32_t& count) {
    for (count = 1; count < elements; ++count) held.add(count);
  });
  within_memory("adding");
  CHECK(held.count_from(0) == elements);
  std::uint32_t found = 0;
  for (std::uint32_t number = 0; is_map && number < elements; ++number)
    found += std::uint32_t{held.map.contains(number)};
  CHECK(found == (is_map ? elements : 0));
  within_memory("reading");

  const auto small = rig.finish_snapshot(*backend);
  const auto large = rig.snapshot(*backend);
  backend = rig.start({small});
  select_key(*backend, "a");
  CHECK(Collection(*backend, is_map, no_ttl).count_from(0) == 1);
  backend = rig.start({large});
  select_key(*backend, "a");
  CHECK(ValueState<std::uint32_t>(*backend, "count").value() == elements);
  held = Collection(*backend, is_map, no_ttl);
  held.list.clear();
  held.map.clear();
  held.add(7);
  backend = rig.start({rig.snapshot(*backend)});
  select_key(*backend, "a");
  CHECK(Collection(*backend, is_map, no_ttl).count_from(7) == 1);
  within_memory("restoring and clearing");

  // Another parallelism copies every element, and a new time to live stamps it.
  backend =
      rig.start({large}, engine::subtask_of(engine::key_group_of(engine::key_hash("a")), 2), 2);
  held = Collection(*backend, is_map, ttl);
  backend->expire(Timestamp(), 1);
  backend->expire(Timestamp(Duration(50)), 1);
  select_key(*backend, "a");
  held.add(elements);
  CHECK(held.count_from(0) == elements + 1);
  CHECK(backend->expire(Timestamp(Duration(125)), 1) == 1);
  select_key(*backend, "a");
  CHECK(held.count_from(elements) == 1);
  within_memory("rescaling and expiring");
}

}  // namespace freshet::test
