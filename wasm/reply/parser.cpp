// Reads a reply with Boost.JSON's event parser.
#include <boost/json/basic_parser_impl.hpp>
#include <cmath>

#include "document_builder.hpp"

namespace crosstally {
namespace {

using Precision = boost::json::number_precision;

struct Parsed {
  Document document;
  boost::system::error_code error;
  std::size_t used = 0;
  bool has_overflowed = false;
  double last_double = 0;
};

// With one caller of the parser, the compiler sees its options and drops the code for all others.
[[gnu::noinline]] Parsed parse(std::string_view bytes, const BucketShape& shape,
                               std::size_t most_values, Precision precision) {
  boost::json::parse_options options;
  options.max_depth = limits::json_depth;
  options.numbers = precision;
  boost::json::basic_parser<DocumentBuilder> parser(options, bytes, shape, most_values);
  boost::system::error_code error;
  const std::size_t used = parser.write_some(false, bytes.data(), bytes.size(), error);
  DocumentBuilder& builder = parser.handler();
  return {builder.take(), error, used, builder.overflowed(), builder.last_double()};
}

// JSON allows no plus sign, no leading zero, and no point without a digit on each side.
std::optional<std::string> as_json_double(std::string_view text) {
  if (text.find_first_not_of("0123456789+-.eE") != std::string_view::npos) return {};
  const bool is_negative = text.starts_with('-');
  if (is_negative || text.starts_with('+')) text.remove_prefix(1);
  const std::string_view digits = text.substr(0, text.find_first_of("eE"));
  if (digits.empty() || digits == "." || has(digits, "-")) return {};
  const std::string_view kept =
      digits.substr(std::min(digits.find_first_not_of('0'), digits.size()));
  return concat({is_negative ? "-" : "", kept.empty() || kept[0] == '.' ? "0" : "", kept,
                 has(kept, ".") ? "0" : ".0", text.substr(digits.size())});
}

}  // namespace

// The parser's exact reading of doubles is in every download, so strtod would be a second one.
std::optional<double> parse_number(std::string_view text) {
  if (const auto number = parse_short_decimal(text, '.')) return number;
  const auto json = as_json_double(text);
  if (!json) return {};
  const Parsed parsed = parse(*json, {}, 1, Precision::precise);
  if (parsed.error || parsed.used != json->size() || !std::isfinite(parsed.last_double)) return {};
  return parsed.last_double;
}

Result<Document> Document::read(std::string_view bytes, const BucketShape& shape,
                                std::size_t most_values, std::size_t* bytes_read) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  const std::size_t skipped = bytes.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
  bytes.remove_prefix(skipped);
  if (bytes.empty()) return Problem{reason::invalid_reply, "The reply is empty."};

  // Numbers are kept as written.
  auto [document, error, used, has_overflowed, last_double] =
      parse(bytes, shape, most_values, Precision::none);
  if (bytes_read) *bytes_read = skipped + used;

  if (has_overflowed) {
    return Problem{
        reason::too_large,
        concat({"The reply holds more than ", format_count(limits::reply_buckets), " buckets or ",
                format_count(most_values), " other values. Ask for fewer fields, or use top."})};
  }
  if (error == boost::json::error::too_deep) {
    return Problem{reason::too_large, concat({"The reply nests deeper than the limit of ",
                                              format_count(limits::json_depth), " levels."})};
  }
  if (error == boost::json::error::incomplete) {
    return Problem{reason::invalid_reply, "The reply is cut off: its JSON does not end."};
  }
  if (error || used != bytes.size()) {
    return Problem{reason::invalid_reply,
                   concat({"The reply is not valid JSON, from byte ", format_count(used), "."})};
  }
  return std::move(document);
}

}  // namespace crosstally
