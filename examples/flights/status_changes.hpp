#pragma once

#include <chrono>
#include <format>

#include <freshet/freshet.hpp>

#include "records.hpp"

namespace flights {

/// Retells a flight as the changes that a departure board would have shown, each at its time.
inline void status_changes(const Flight& flight, freshet::Collector<FlightStatus>& out) {
  using std::chrono::minutes;
  constexpr minutes grace(15);

  FlightStatus row{
      .flight_id = std::format("{:04}{:02}{:02}-{}{}-{}", flight.year, flight.month, flight.day,
                               flight.carrier, flight.flight, flight.origin),
      .origin = flight.origin,
      .dest = flight.dest,
      .tailnum = flight.tailnum,
      .scheduled = flight.scheduled(),
  };
  const auto change_to = [&](const char* status, Timestamp time) {
    row.status = status;
    row.updated_at = time;
    out.set_timestamp(time);
    out.collect(row);
  };

  change_to("scheduled", flight.announced());
  if (!flight.dep_delay) {
    change_to("cancelled", row.scheduled);
    return;
  }
  const minutes delay(*flight.dep_delay);
  if (delay > grace) change_to("delayed", row.scheduled + grace);
  row.dep_delay = flight.dep_delay;
  change_to("departed", row.scheduled + delay);
}

}  // namespace flights
