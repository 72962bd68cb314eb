// Sets Boost.JSON's event parser up, and reads a reply with it.
#include <boost/json/parse_options.hpp>
#include <boost/mp11/algorithm.hpp>

// The parser picks among three ways to read numbers at run time, so all three would be linked.
// We keep numbers as written, and fix that choice here.
namespace boost::mp11 {
template <std::size_t, class Parse>
[[gnu::always_inline, gnu::flatten]] inline const char* with_numbers_as_written(
    std::size_t /*choice*/, Parse parse) {
  return parse(mp_size_t<static_cast<std::size_t>(json::number_precision::none)>());
}
}  // namespace boost::mp11
#define mp_with_index with_numbers_as_written
#include <boost/json/basic_parser_impl.hpp>
#undef mp_with_index

#include <boost/system/system_error.hpp>

// The few compiled parts that the parser needs.
#include <boost/json/detail/impl/default_resource.ipp>
#include <boost/json/detail/impl/except.ipp>
#include <boost/json/detail/impl/stack.ipp>
#include <boost/json/impl/error.ipp>

#include "document_builder.hpp"

#ifdef BOOST_NO_EXCEPTIONS
void boost::throw_exception(const std::exception& /*error*/) { std::abort(); }
void boost::throw_exception(const std::exception& /*error*/, const source_location& /*where*/) {
  std::abort();
}
#endif

// Left alone, the compiler makes one large recursive function, and each value pays for its frame.
// These choose one call for each container instead, which reads a reply 15% faster.
namespace boost::json {
using Parser = basic_parser<crosstally::DocumentBuilder>;
using At = const char*;
using Yes = std::true_type;
using No = std::false_type;
template <char character>
using First = std::integral_constant<char, character>;
using AsWritten = std::integral_constant<number_precision, number_precision::none>;

#define INLINED template __attribute__((always_inline))
#define CALLED template __attribute__((noinline))
CALLED At Parser::parse_number(At, Yes, First<'-'>, AsWritten);
CALLED At Parser::parse_number(At, Yes, First<'0'>, AsWritten);
CALLED At Parser::parse_escaped(At, std::size_t&, Yes, bool, bool);
CALLED At Parser::parse_object(At, Yes, No, bool, bool, bool);
CALLED At Parser::parse_array(At, Yes, No, bool, bool, bool);
INLINED std::size_t Parser::write_some(bool, At, std::size_t, system::error_code&);
INLINED At Parser::parse_document(At, Yes);
INLINED At Parser::parse_document(At, No);
INLINED At Parser::parse_value(At, Yes, No, bool, bool, bool);
INLINED __attribute__((flatten)) At Parser::parse_string(At, Yes, No, bool, bool);
INLINED __attribute__((flatten)) At Parser::parse_string(At, Yes, Yes, bool, bool);
INLINED At Parser::parse_number(At, Yes, First<'+'>, AsWritten);
#undef INLINED
#undef CALLED
}  // namespace boost::json

namespace crosstally {

Result<Document> Document::read(std::string_view bytes, const BucketShape& shape,
                                std::size_t most_values) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (bytes.starts_with(byte_order_mark)) bytes.remove_prefix(byte_order_mark.size());
  if (bytes.empty()) return Problem{reason::invalid_reply, "The reply is empty."};

  boost::json::parse_options options;
  options.max_depth = limits::json_depth;
  boost::json::basic_parser<DocumentBuilder> parser(options, bytes, shape, most_values);
  boost::system::error_code error;
  const std::size_t used = parser.write_some(false, bytes.data(), bytes.size(), error);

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
