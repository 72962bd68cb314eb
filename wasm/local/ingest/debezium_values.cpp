#include <array>
#include <cmath>

#include "crosstally/base/json_text.hpp"
#include "crosstally/local/debezium.hpp"

namespace crosstally::local::debezium {
namespace {

constexpr std::string_view unavailable = "__debezium_unavailable_value";
// The placeholder as text, as bytes in base64 and hex, as a UUID, and as an hstore in JSON.
constexpr auto unavailable_texts = std::to_array<std::string_view>({
    unavailable,
    "X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ==",
    "5f5f646562657a69756d5f756e617661696c61626c655f76616c7565",
    "b68a35a7-17ad-35b3-af2a-ae46edb4545a",
    R"({"__debezium_unavailable_value":"__debezium_unavailable_value"})",
});

// About 300 digits, which is where doubles end.
constexpr std::size_t longest_decimal = 168;
constexpr double largest_scale = 400;

// The placeholder takes the column's type. A list or map holds one of the texts, and a list of
// numbers holds the placeholder's bytes.
bool is_unavailable(Value column) {
  if (is_among(column.text(), unavailable_texts)) return true;
  for (const Value item : column) {
    if (is_unavailable(item)) return true;
  }
  std::size_t bytes = 0;
  for (const Value item : column) {
    if (bytes == unavailable.size() || item.number() != unavailable[bytes]) return false;
    ++bytes;
  }
  return bytes == unavailable.size();
}

std::optional<std::vector<std::uint8_t>> decode_base64(std::string_view text) {
  constexpr std::string_view alphabet =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::vector<std::uint8_t> bytes;
  unsigned bits = 0;
  unsigned held = 0;
  for (const char c : text.substr(0, text.find('='))) {
    const std::size_t digit = alphabet.find(c);
    if (digit == std::string_view::npos) return {};
    bits = bits << 6 | static_cast<unsigned>(digit);
    held += 6;
    if (held < 8) continue;
    held -= 8;
    bytes.push_back(static_cast<std::uint8_t>(bits >> held));
  }
  return bytes;
}

// The decimal digits of a big-endian number, or of its two's complement.
std::string digits_of(const std::vector<std::uint8_t>& bytes, bool is_negative) {
  std::string digits;  // the lowest first
  const auto multiply_and_add = [&](unsigned factor, unsigned carry) {
    for (std::size_t i = 0; i < digits.size() || carry > 0; ++i, carry /= 10) {
      if (i == digits.size()) digits += '0';
      carry += (digits[i] - '0') * factor;
      digits[i] = static_cast<char>('0' + carry % 10);
    }
  };
  for (const unsigned byte : bytes) multiply_and_add(256, is_negative ? 255 - byte : byte);
  if (is_negative) multiply_and_add(1, 1);
  return {digits.rbegin(), digits.rend()};
}

// Every digit is kept, as the number may be an id.
std::optional<std::string> decimal_text(std::string_view base64, Value scale_value) {
  const auto bytes = base64.size() <= longest_decimal ? decode_base64(base64) : std::nullopt;
  const auto scale = parse_number(scale_value.text());
  if (!bytes || bytes->empty() || !scale || std::abs(*scale) > largest_scale) return {};
  const bool is_negative = bytes->front() >= 0x80;
  std::string text = digits_of(*bytes, is_negative);
  if (text.empty()) return "0";
  const auto places = static_cast<std::size_t>(std::abs(*scale));
  if (*scale <= 0) {
    text.append(places, '0');
  } else {
    if (text.size() <= places) text.insert(0, places + 1 - text.size(), '0');
    text.insert(text.size() - places, ".");
    text.erase(text.find_last_not_of('0') + 1);
    if (text.back() == '.') text.pop_back();
  }
  return is_negative ? "-" + text : text;
}

// Copies a row, with a number in place of each decimal.
class DecimalDecoder {
 public:
  JsonText out;
  bool has_found = false;
  bool has_failed = false;

  void copy(Value value, Value schema) {
    if (value.is_string() && schema["name"].text() == "org.apache.kafka.connect.data.Decimal") {
      return write(value, schema["parameters"]["scale"]);
    }
    // A column without a fixed scale shows what it is even without the schema.
    if (value["scale"].number() && value["value"].is_string()) {
      return write(value["value"], value["scale"]);
    }
    if (value.is_object()) return copy_members(value, {});
    if (value.is_array()) {
      out.open('[');
      const Value items = schema["items"];
      for (const Value item : value) copy(item, items);
      out.close(']');
    } else if (value.is_string()) {
      out.string(value.text());
    } else {
      out.raw(value ? value.text() : "null");
    }
  }

  void copy_members(Value object, Value schema) {
    std::map<std::string_view, Value> schemas;
    for (const Value member : schema["fields"]) schemas[member["field"].text()] = member;
    out.open('{');
    for (const Value member : object) {
      out.name(member.name());
      copy(member, schemas[member.name()]);
    }
    out.close('}');
  }

 private:
  void write(Value bytes, Value scale) {
    const auto text = decimal_text(bytes.text(), scale);
    has_found = true;
    has_failed |= !text;
    out.raw(text.value_or("null"));
  }
};

}  // namespace

Value member_schema(Value schema, std::string_view name) {
  for (const Value member : schema["fields"]) {
    if (member["field"].text() == name) return member;
  }
  return {};
}

MaybeProblem check_available(Value row) {
  for (const Value column : row) {
    if (!is_unavailable(column)) continue;
    return Problem{
        invalid_data,
        concat({"The event lacks the value of ", quote(column.name()),
                ". On PostgreSQL, set the table's REPLICA IDENTITY to FULL; elsewhere, use "
                "Debezium's reselect columns post-processor. Then change the row again, or "
                "snapshot it."})};
  }
  return {};
}

Result<std::unique_ptr<DecodedRow>> decode_decimals(Value row, Value schema) {
  DecimalDecoder decoder;
  decoder.copy_members(row, schema);
  if (!decoder.has_found) return std::unique_ptr<DecodedRow>();
  auto decoded = std::make_unique<DecodedRow>();
  decoded->json = decoder.out.take();
  auto document = Document::read(decoded->json);
  if (decoder.has_failed || !document) {
    return Problem{invalid_data,
                   "A decimal of the event is not base64 with a scale, or is too long."};
  }
  decoded->document = std::move(*document);
  return decoded;
}

}  // namespace crosstally::local::debezium
