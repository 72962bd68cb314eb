#pragma once

#include <array>

#include "crosstally/kinds/hit_reading.hpp"
#include "crosstally/kinds/query_writing.hpp"

// The bodies of a Full Text Search query, and the reading of its replies.
namespace crosstally::couchbase {

inline constexpr std::string_view kind_name = "couchbase";

// A facet's size when all its terms are wanted.
inline constexpr std::size_t all_terms = 1'000'000;

struct FieldNotes {
  std::string twin;  // the field that holds its whole values, if it holds only their words

  bool operator==(const FieldNotes&) const = default;
};

// The name under which clauses, facets and sorts find the field's whole values.
inline const std::string& values_name(const Field& field) {
  const std::string& twin = field.notes.read<FieldNotes>().twin;
  return twin.empty() ? field.name : twin;
}

// The fields that an index's mapping names. If some are declared, those of them that it indexes.
Schema read_mapping(Value mapping, const Schema& declared);

Result<Json> write_query(const Filter& filter, const Schema& schema);

// Adds what asks for hits to a body.
MaybeProblem write_hits(const HitsSpec& spec, const Filter& filter, Json& body);
Decoded<std::vector<Answer>> read_hits(const HitsSpec& spec, const Reply& reply);

// Reads the total and the partitions, or the failure that the reply amounts to.
MaybeFailure read_summary(const Reply& reply, Value body, Answer& answer);

// The lists in which a facet may come.
inline constexpr std::array<std::string_view, 3> facet_lists = {"terms", "numeric_ranges",
                                                                "date_ranges"};

}  // namespace crosstally::couchbase
