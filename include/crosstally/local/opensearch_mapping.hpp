#pragma once

#include "crosstally/base/json.hpp"
#include "crosstally/local/batch.hpp"

// How a domain looks in OpenSearch.
namespace crosstally::local {

// The member of each document that holds its keys and the rows that they name. It is not indexed.
inline constexpr std::string_view links_member = "crosstally";

// The bodies that create the records' index and the ledger.
Json records_index();
Json ledger_index();

// Finds what OpenSearch would refuse, before anything is written.
MaybeProblem check_writable(const Batch& batch, const Catalog& catalog);

// Of the ledger's documents. One without a `format` is of format 1, which is still read.
inline constexpr int ledger_format = 2;

// A stamp as the ledger stores it: `{ stamp, origin }`. Format 1 has no `origin`.
Json stamp_to_json(const Stamp& stamp);
Stamp stamp_from_json(const Json& stored);

// The change of mapping that tells readers whether refused changes are outstanding.
Json state_mapping(bool has_refused);

// Enriches a record by the domain's plan, after replacing it if `params.data` is given.
extern const std::string_view record_script;

// A member of a reply, or null.
const Json& member(const Json& object, std::string_view name);
// Empty unless it is a string.
std::string_view text_of(const Json& value);

// The problem that an `error` in a reply amounts to.
Problem server_fault(const Json& error);
std::string root_cause(const Json& error);

}  // namespace crosstally::local
