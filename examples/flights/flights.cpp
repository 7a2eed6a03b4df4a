// A departure board for New York's three airports: the latest status of every flight, with the
// weather at that moment, kept in a Hudi table.
//
//   EWR.csv ─┐
//   JFK.csv ─┼─ union ─ status changes ─┐
//   LGA.csv ─┘                          ├─ connect by airport, in time order ─ add weather ─ upsert
//   weather.csv ────────────────────────┘

#include <chrono>
#include <limits>
#include <string>

#include <freshet/file/csv_source.hpp>
#include <freshet/freshet.hpp>
#include <freshet/hudi/sink.hpp>

#include "add_weather.hpp"
#include "records.hpp"
#include "status_changes.hpp"

namespace flights {
namespace {

/// Each file is in time order. None is read more than a few days ahead of the slowest, so what
/// waits for its turn does not grow with the length of the input.
template <class T>
freshet::WatermarkStrategy<T> event_time(auto time_of) {
  return freshet::WatermarkStrategy<T>::for_monotonous_timestamps()
      .with_timestamp_assigner(time_of)
      .with_watermark_alignment("new-york", std::chrono::days(3));
}

/// Fails the job on a late record, without which the board would be wrong.
template <class T>
void refuse(const freshet::DataStream<T>& late) {
  late.sink_to([](const T& record) {
        throw freshet::Error("a record came late, but each file must be in time order: " +
                             freshet::to_text(record));
      })
      .name("refuse_late");
}

void build(freshet::Environment& env) {
  const freshet::Parameters parameters = env.parameters();
  const auto input = parameters.get_required("input", "The folder of the four CSV files");
  const auto table = parameters.get_required("table", "The table to create or update");
  const double rate =
      parameters.get("rate", std::numeric_limits<double>::infinity(), "The most flights a second");
  const auto table_options = parameters.get_all("table-option", "KEY=VALUE for the Hudi sink");

  const auto airport = [&](const std::string& code) {
    const freshet::CsvSource<Flight> file(input + "/" + code + ".csv");
    return env.from_source(freshet::ThrottledSource(file, rate / 3),
                           event_time<Flight>(&Flight::announced), code);
  };
  const auto ewr = airport("EWR");
  const auto jfk = airport("JFK");
  const auto lga = airport("LGA");
  const auto weather = env.from_source(freshet::CsvSource<Weather>(input + "/weather.csv"),
                                       event_time<Weather>(&Weather::time_hour), "weather");

  auto board = freshet::hudi::Sink<FlightStatus>(table)
                   .merge_on_read()
                   .key("flight_id")
                   .partition_by("origin")
                   .ordering("updated_at");
  for (const std::string& option : table_options) {
    const std::size_t equals = option.find('=');
    if (equals == std::string::npos)
      throw freshet::ParameterError("--table-option takes KEY=VALUE");
    board.option(option.substr(0, equals), option.substr(equals + 1));
  }

  const auto changes = ewr.union_with(jfk, lga).flat_map(status_changes).name("status_changes");
  const freshet::OutputTag<Weather> late_weather("late_weather");
  const freshet::OutputTag<FlightStatus> late_changes("late_changes");
  // The weather is the first stream, so a change sees an observation of the same moment.
  const auto statuses = weather.connect(changes)
                            .key_by(&Weather::origin, &FlightStatus::origin)
                            .in_event_time_order()
                            .side_output_late_data(late_weather, late_changes)
                            .process(AddWeather())
                            .name("add_weather");
  statuses.sink_to(board);
  refuse(statuses.get_side_output(late_weather));
  refuse(statuses.get_side_output(late_changes));
}

}  // namespace
}  // namespace flights

int main(int argc, char** argv) { return freshet::run(argc, argv, flights::build); }
