// Reads a reply with Boost.JSON's event parser.
#include <boost/json/basic_parser_impl.hpp>

#include "document_builder.hpp"

namespace crosstally {

Result<Document> Document::read(std::string_view bytes, const BucketShape& shape,
                                std::size_t most_values, std::size_t* bytes_read) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  const std::size_t skipped = bytes.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
  bytes.remove_prefix(skipped);
  if (bytes.empty()) return Problem{reason::invalid_reply, "The reply is empty."};

  boost::json::parse_options options;
  options.max_depth = limits::json_depth;
  options.numbers = boost::json::number_precision::none;  // they are kept as written
  boost::json::basic_parser<DocumentBuilder> parser(options, bytes, shape, most_values);
  boost::system::error_code error;
  const std::size_t used = parser.write_some(false, bytes.data(), bytes.size(), error);
  if (bytes_read) *bytes_read = skipped + used;

  if (parser.handler().overflowed()) {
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
  return parser.handler().take();
}

}  // namespace crosstally
