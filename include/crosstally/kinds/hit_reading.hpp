#pragma once

#include "crosstally/json/parse.hpp"
#include "crosstally/kinds/kind.hpp"
#include "crosstally/plan/hits.hpp"

// What all kinds share in reading hits.
namespace crosstally {

// Reads a copy of the reply into `hits`, which outlive the reply.
MaybeFailure keep_reply(const Reply& reply, Hits& hits);

// Takes the rows of `list`, if each has a string `id` (within `holder`, if named) and a `sort`
// list.
MaybeFailure take_rows(Value list, std::string_view holder, std::string_view id,
                       std::string_view sort, Hits& hits);

// Adds the values under `value` by dotted name. A name that lies in a list gets a list.
void flatten(Value value, const std::string& name, bool is_in_list, Json& fields);

// For each field inside a list of objects, the names and positions that lead to each of the values
// that `flatten` gives. `wrappers` are names that the protocol adds, and are left out.
Json find_paths(Value record, const Strings& wrappers = {});

// A sort value of OpenSearch or Arranger, which write extreme numbers for "no value".
Json lucene_sort_value(Value value, const SortKey& key);

// `{text, ranges}` for a fragment whose matches stand between `open` and `close`.
Json read_highlight(std::string_view fragment, std::string_view open, std::string_view close,
                    bool is_html);

}  // namespace crosstally
