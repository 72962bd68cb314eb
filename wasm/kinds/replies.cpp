#include "crosstally/kinds/replies.hpp"

#include <cmath>

namespace crosstally {
namespace {

std::string node_says(std::string_view detail) {
  return detail.empty() ? "" : concat({" It says: ", detail});
}

Problem unauthorized(std::string_view how, std::string_view detail) {
  return {reason::unauthorized, concat({"The node wants a valid token (", how,
                                        "): sign in again if it has expired.", node_says(detail)})};
}

Problem forbidden(std::string_view how, std::string_view detail) {
  return {reason::forbidden,
          concat({"The node refuses access (", how,
                  "): the token is insufficient, so ask the node's operator for permission.",
                  node_says(detail)})};
}

// Readers join nested names into dotted ones, so one long name above many values would multiply.
constexpr Count most_joined_bytes = Count{256} << 20;

Count joined_name_bytes(Value value, Count above) {
  if (!value.is_object() && !value.is_array()) return 0;
  Count bytes = 0;
  for (const Value child : value) {
    const Count length = above + child.name().size();
    bytes += length + joined_name_bytes(child, length);
  }
  return bytes;
}

}  // namespace

Failure http_failure(const Reply& reply, std::string_view detail) {
  const int status = reply.status;
  const std::string http = concat({"HTTP ", format_number(status)});
  if (status == 401) return unauthorized(http, detail);
  if (status == 403) return forbidden(http, detail);
  const bool is_wrong_url = status == 404 || status == 405 || status == 409 || status == 410;
  const bool may_pass = status == 408 || status == 429 || (status >= 502 && status <= 504);
  const std::string_view advice = is_wrong_url ? ": check the node's URL."
                                  : may_pass   ? ": it is busy or down, so try again later."
                                               : ".";
  return {{reason::http, concat({"The node answered ", http, advice, node_says(detail)})},
          may_pass ? Remedy::retry : Remedy::none};
}

Failure rejection(std::string_view detail) {
  return Problem{reason::rejected, concat({"The node rejected the query.", node_says(detail)})};
}

Problem lost_partitions(const Partitions& partitions, std::string_view detail) {
  return {reason::partial,
          concat({format_count(partitions.failed), " of the node's ",
                  format_count(partitions.total), " partitions failed.", node_says(detail)})};
}

Failure wrong_shape(std::string_view what) {
  return Problem{reason::invalid_reply,
                 concat({"The reply has the wrong shape: it lacks ", what, "."})};
}

Decoded<Document> read_json(const Reply& reply, const BucketShape& shape) {
  auto document = Document::read(reply.body, shape);
  if (document && shape.list.empty() &&
      joined_name_bytes(document->root(), 0) > most_joined_bytes) {
    return Failure(
        {reason::too_large, concat({"The reply's names, written in full, pass the limit of ",
                                    format_count(most_joined_bytes >> 20), " MiB."})});
  }
  if (document) return std::move(*document);

  const auto start = reply.body.find_first_not_of(" \t\r\n");
  const bool is_html = start != std::string_view::npos && reply.body[start] == '<';
  if (!reply.is_success()) {
    return http_failure(reply, is_html || reply.body.size() > 1000 ? "" : reply.body);
  }
  if (!is_html) return Failure(std::move(document.error()));
  return Failure({reason::invalid_reply,
                  "The reply is an HTML page, not JSON: check the node's URL, and that no "
                  "sign-in page stands before it."});
}

std::string_view error_detail(Value body) {
  for (const Value detail : {body["error"]["message"], body["message"], body["error"]}) {
    if (detail.is_string()) return detail.text();
  }
  return {};
}

MaybeFailure graphql_failure(const Reply& reply, Value body) {
  const Value errors = body["errors"];
  const bool has_errors = errors && !(errors.is_array() && errors.begin() == errors.end());
  const Value error = errors.is_array() ? errors.first() : errors;
  const std::string_view message = error.is_string() ? error.text() : error["message"].text();

  if (!reply.is_success() && (reply.status != 400 || !has_errors)) {
    return http_failure(reply, has_errors ? message : error_detail(body));
  }
  if (!has_errors) return {};
  const std::string_view code = error["extensions"]["code"].text();
  if (code == "UNAUTHENTICATED") return unauthorized(code, message);
  if (code == "FORBIDDEN") return forbidden(code, message);
  return rejection(message);
}

std::string graphql_name(std::string_view name) {
  std::string allowed = name.empty() || is_digit(name[0]) ? "_" : "";
  for (const char c : name) {
    if (!is_continuation(c)) allowed += is_letter(c) || is_digit(c) ? c : '_';
  }
  return allowed;
}

double shortest_decimal(double number, const std::function<bool(double)>& will_do) {
  if (number == 0) return number;
  double scaled = number;
  int exponent = 0;
  for (; std::abs(scaled) >= 10; ++exponent) scaled /= 10;
  for (; std::abs(scaled) < 1; --exponent) scaled *= 10;
  for (int digits = 1; digits <= 15; ++digits, --exponent, scaled *= 10) {
    const std::string text =
        concat({format_number(std::nearbyint(scaled)), "e", format_number(exponent)});
    const double shorter = parse_number(text).value_or(0);
    if (will_do(shorter)) return shorter;
  }
  return number;
}

double as_written(double number, const Field& field) {
  if (field.storage != Storage::float32) return number;
  return shortest_decimal(number, [&](double shorter) {
    return static_cast<float>(shorter) == static_cast<float>(number);
  });
}

std::optional<Stats> read_stats(Document& document, Value stats, const Field& field) {
  return document.take_count(stats["count"]) == 0 ? Stats{} : read_stats(stats, field);
}

std::optional<Stats> read_stats(Value stats, const Field& field) {
  const auto count = stats["count"].count();
  if (count == 0) return Stats{};
  const auto min = stats["min"].number();
  const auto max = stats["max"].number();
  const auto sum = stats["sum"].number();
  if (!count || !min || !max || !sum || *min > *max) return {};
  return Stats{*count, as_written(*min, field), as_written(*max, field), *sum};
}

}  // namespace crosstally
