#pragma once

#include <optional>
#include <string>
#include <utility>

#include <freshet/freshet.hpp>

#include "records.hpp"

namespace flights {

/// Gives each change its airport's latest observation. It relies on input in event-time order.
class AddWeather final
    : public freshet::KeyedCoProcessFunction<std::string, Weather, FlightStatus, FlightStatus> {
 public:
  using Out = freshet::Collector<FlightStatus>;

  void open(freshet::RuntimeContext& context) override {
    latest_ = context.value_state<Weather>("latest");
  }

  void process_element1(Weather weather, Context& /*context*/, Out& /*out*/) override {
    latest_.update(std::move(weather));
  }

  void process_element2(FlightStatus change, Context& /*context*/, Out& out) override {
    if (const std::optional<Weather> weather = latest_.value()) {
      change.observed_at = weather->time_hour;
      change.temp = weather->temp;
      change.wind_speed = weather->wind_speed;
      change.visib = weather->visib;
    }
    out.collect(std::move(change));
  }

 private:
  freshet::ValueState<Weather> latest_;
};

}  // namespace flights
