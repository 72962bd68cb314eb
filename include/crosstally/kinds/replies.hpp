#pragma once

#include "crosstally/kinds/kind.hpp"
#include "crosstally/reply/document.hpp"

// What all kinds share in reading a reply.
namespace crosstally {

// The failure for a status other than 2xx. `detail` is the node's own account, if it gave one.
Failure http_failure(const Reply& reply, std::string_view detail);

// The failure for a query that the node refused.
Failure rejection(std::string_view detail);

// The caveat of an answer that some partitions had no part in.
Problem lost_partitions(const Partitions& partitions, std::string_view detail);

// The failure for valid JSON that lacks `what`.
Failure wrong_shape(std::string_view what);

// The JSON of a reply of any status. Without JSON, the failure is the status's if that is not 2xx.
Decoded<Document> read_json(const Reply& reply, const BucketShape& shape = {});

// The message in an error body of one of the usual shapes.
std::string_view error_detail(Value body);

// The failure that a GraphQL reply amounts to. Any entry in `errors` is one.
MaybeFailure graphql_failure(const Reply& reply, Value body);

// A GraphQL name in which every character that is not allowed has become `_`.
std::string graphql_name(std::string_view name);

// The number rounded to the fewest digits that will do, or as it is.
double shortest_decimal(double number, const std::function<bool(double)>& will_do);

// A 32-bit float arrives widened, as 0.10000000149011612 for the 0.1 that other nodes hold.
double as_written(double number, const Field& field);

// Reads `{count, min, max, sum}`.
std::optional<Stats> read_stats(Value stats, const Field& field = {});
// The same from a node that may mask the count.
std::optional<Stats> read_stats(Document& document, Value stats, const Field& field = {});

}  // namespace crosstally
