// A stamp in the ledger. Numbers are text, since they may pass 2^53.
#include <array>

#include "crosstally/local/event.hpp"
#include "crosstally/local/opensearch_mapping.hpp"

namespace crosstally::local {
namespace {

// In the order of their enums.
constexpr auto log_names = std::to_array<std::string_view>(
    {"versions", "unrecorded", "postgresql", "oracle", "binlog", "commitLsn", "clock"});
constexpr auto capture_names =
    std::to_array<std::string_view>({"change", "firstChange", "snapshot", "incrementalSnapshot"});

constexpr auto origin_numbers =
    std::to_array<std::pair<std::string_view, std::uint64_t Origin::*>>({
        {"table", &Origin::table},
        {"time", &Origin::time},
        {"commit", &Origin::commit},
        {"server", &Origin::server},
        {"gtidSource", &Origin::gtid_source},
        {"rowBefore", &Origin::row_before},
        {"rowAfter", &Origin::row_after},
    });

template <class Enum, class Names>
Enum named(const Json& name, const Names& names, Enum fallback) {
  const auto found = std::ranges::find(names, text_of(name));
  return found == names.end() ? fallback : static_cast<Enum>(found - names.begin());
}

std::string padded(std::uint64_t number) {
  constexpr std::size_t most_digits = 20;
  const std::string digits = format_count(number);
  return std::string(most_digits - digits.size(), '0') + digits;
}

}  // namespace

Json stamp_to_json(const Stamp& stamp) {
  if (!stamp.is_event) return json_object("stamp", "0");
  Json stored = json_object("stamp", concat({"1 ", padded(stamp.version), " ", padded(stamp.step),
                                             stamp.deleted ? " 1 " : " 0 ", padded(stamp.digest)}));
  Json& origin = stored["origin"];
  origin["log"] = log_names[static_cast<std::size_t>(stamp.origin.log)];
  if (stamp.origin.capture != Capture::change) {
    origin["capture"] = capture_names[static_cast<std::size_t>(stamp.origin.capture)];
  }
  for (const auto& [name, number] : origin_numbers) {
    if (stamp.origin.*number != 0) origin[name] = format_count(stamp.origin.*number);
  }
  return stored;
}

Stamp stamp_from_json(const Json& stored) {
  std::string_view text = text_of(member(stored, "stamp"));
  const auto next_number = [&] {
    const std::string_view digits = text.substr(0, text.find(' '));
    text.remove_prefix(std::min(text.size(), digits.size() + 1));
    return read_whole(digits).value_or(0);
  };
  Stamp stamp{.is_event = next_number() == 1,
              .version = next_number(),
              .step = next_number(),
              .deleted = next_number() == 1,
              .digest = next_number()};
  const Json& origin = member(stored, "origin");
  stamp.origin.log = named(member(origin, "log"), log_names, Log::unrecorded);
  stamp.origin.capture = named(member(origin, "capture"), capture_names, Capture::change);
  for (const auto& [name, number] : origin_numbers) {
    stamp.origin.*number = read_whole(text_of(member(origin, name))).value_or(0);
  }
  return stamp;
}

}  // namespace crosstally::local
