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

// Keeps `params.entry` in a ledger document unless that has a higher stamp.
extern const std::string_view ledger_script;

// Enriches a record by the domain's plan, after replacing it if `params.data` is given.
extern const std::string_view record_script;

// A member of a reply, or null.
const Json& member(const Json& object, std::string_view name);

}  // namespace crosstally::local
