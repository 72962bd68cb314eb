#pragma once

#include "crosstally/kinds/opensearch/notes.hpp"
#include "crosstally/kinds/query_writing.hpp"

// Filters as query DSL. An index cannot judge a value that it skipped or rounded, so a filter has
// two readings, and the true matches lie between them.
namespace crosstally::opensearch {

enum class Reading : std::uint8_t {
  surely,    // the records that are proven to match
  possibly,  // those that are not proven to fail
};

// Only a filter's text adds to a hit's score. With a nested `path`, it is a query on those
// children.
Result<Json> write_query(const Filter& filter, const Schema& schema, Reading reading,
                         const std::string& path = "");

// False if the two readings are the same.
bool is_in_doubt(const Filter& filter, const Schema& schema);
// The top-level clauses for which that is true.
Filter clauses_in_doubt(const Filter& filter, const Schema& schema);

// The records in which some clause of the filter cannot be judged. Null if there can be none.
Json undecided_query(const Filter& filter, const Schema& schema);

// The records that may hold a value of the field that was not indexed. Null if none can.
Json unindexed_values_query(const Field& field);

// The rest serves the writer itself.

// What a word finds in a field whose analyser drops it.
enum class StopWord : std::uint8_t { matches_all, matches_none };

// One clause on one document, which is a nested child if the field is nested.
Json clause_query(const Filter& clause, const Field& field, Reading reading, StopWord stop_word);
bool has_two_readings(const Filter& clause, const Field& field);
// The documents that may hold the field although none of its values is indexed. Null if none can.
Json skipped_query(const Field& field);

inline Json boolean(std::string_view occurrence, Json clauses) {
  return json_object("bool", json_object(occurrence, std::move(clauses)));
}

inline Json on_field(std::string_view type, std::string_view field, Json settings) {
  return json_object(type, json_object(field, std::move(settings)));
}

// These take null for a query that matches nothing.
Json one_or_other(Json one, Json other);
Json but_not(Json query, Json excluded);

}  // namespace crosstally::opensearch
