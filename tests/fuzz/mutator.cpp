#include <random>

#include "fuzz.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

namespace crosstally::fuzz {
namespace {

// Every type, and the edges of the integers, of doubles and of the calendar.
const Json& awkward_values() {
  static const Json values = Json::parse(R"([
    null, true, false, [], {}, [null], [[]], [{}], {"":null}, 0, 1, -1, 2, 0.5, -0.0, 10000, 10001,
    2147483647, 2147483648, 4294967295, 4294967296, 9007199254740991, 9007199254740993,
    9223372036854775807, -9223372036854775808, 18446744073709551615, 253402300800000, 8.64e15,
    1e19, 1e30, 1e308, -1e308, 5e-324, 1e-300, "", " ", ".", "__", "a.", ".a", "*", "a*?\\", "0",
    "-1", "1e308", "1e999", "NaN", "-9223372036854775808", "true", "__missing__", "_id", "_score",
    "___aggregation_not_available___", "\u0000", "\u00e9\u0130\ud83d\ude00", "0000-01-01",
    "9999-12-31T23:59:59.999-23:59", "2024-02", "keyword", "text", "boolean", "long", "float",
    "date", "nested", "sex", "age", "seen", "note", "alive", "samples.type"])");
  return values;
}

void collect(Json& value, std::vector<Json*>& places) {
  places.push_back(&value);
  if (!value.is_structured()) return;
  for (Json& child : value) collect(child, places);
}

std::string mutate_text(std::string text) {
  const std::size_t size = text.size();
  text.resize(size + 24);
  text.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(text.data()), size, text.size()));
  return text;
}

}  // namespace

bool mutate_json(Strings& lines, unsigned seed) {
  if (lines.empty()) return false;
  std::minstd_rand random(seed);
  const auto below = [&](std::size_t count) { return random() / 16 % count; };
  std::string& line = lines[below(lines.size())];
  Json document = json_or_null(line);
  if (document.is_null()) return false;
  std::vector<Json*> places;
  collect(document, places);
  Json& place = *places[below(places.size())];
  Json other = *places[below(places.size())];

  const std::size_t choice = below(8);
  const bool is_filled = place.is_structured() && !place.empty();
  if (choice == 0) {
    place = std::move(other);
  } else if (choice == 1) {
    place = Json::array({place, other});
  } else if (choice > 4 || !(is_filled || place.is_string() || place.is_number())) {
    place = awkward_values()[below(awkward_values().size())];
  } else if (place.is_string()) {
    place = mutate_text(place);
  } else if (place.is_number()) {
    place = below(12);
  } else if (const auto child = std::next(place.begin(), below(place.size())); choice == 2) {
    place.erase(child);
  } else if (Json copy = *child; place.is_array()) {
    place.push_back(std::move(copy));
  } else if (choice == 3 && other.is_object()) {
    place.update(other);
  } else {
    place[mutate_text(child.key())] = std::move(copy);
  }
  line = dump(document);
  return true;
}

}  // namespace crosstally::fuzz
