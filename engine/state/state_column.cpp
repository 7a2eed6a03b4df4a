#include "freshet/engine/state/state_column.hpp"

namespace freshet::engine {
namespace {

std::string_view suffix_of(TimeDomain stamps) {
  return stamps == TimeDomain::event_time ? "/event-time" : "/processing-time";
}

}  // namespace

std::string StateFormat::stored_kind() const {
  return std::string(kind).append(stamps ? suffix_of(*stamps) : "");
}

void StateFormat::set_stored_kind(std::string_view stored) {
  for (const auto domain : {TimeDomain::event_time, TimeDomain::processing_time}) {
    if (!stored.ends_with(suffix_of(domain))) continue;
    stored.remove_suffix(suffix_of(domain).size());
    stamps = domain;
  }
  kind = stored;
}

FormatId StateFormat::id() const {
  ByteWriter out;
  for (const std::string& field : {name, stored_kind(), key_type, value_type})
    out.write_string(field);
  return static_cast<FormatId>(stable_hash(out.view()));
}

}  // namespace freshet::engine
