#include "freshet/engine/base/time.hpp"

#include <format>

namespace freshet {

std::string describe_time(Timestamp time) {
  using std::chrono::sys_days;
  using std::chrono::year;
  if (time == no_timestamp) return "none";
  if (time < sys_days(year(1) / 1 / 1) || time >= sys_days(year(10000) / 1 / 1)) {
    return std::format("{} ms", time.time_since_epoch().count());
  }
  return std::format("{:%F %T}", time);
}

}  // namespace freshet
