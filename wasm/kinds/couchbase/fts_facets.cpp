#include "crosstally/kinds/couchbase/fts.hpp"
#include "crosstally/kinds/couchbase/protocol.hpp"
#include "crosstally/merge/bucket_table.hpp"

namespace crosstally {

Json merge_fts_facet(const Json& asked, const std::vector<Value>& replies) {
  std::string_view list = couchbase::facet_lists[0];
  for (const std::string_view ranges : std::span(couchbase::facet_lists).subspan(1)) {
    if (asked.contains(ranges) && !asked[ranges].empty()) list = ranges;
  }
  const bool is_terms = list == couchbase::facet_lists[0];
  // Every node got the same ranges, so a name identifies one however its bounds are written back.
  const std::string_view key = is_terms ? "term" : "name";

  Count total = 0;
  Count missing = 0;
  bool is_cut = false;
  BucketList buckets;
  for (const Value reply : replies) {
    total += reply["total"].count().value_or(0);
    missing += reply["missing"].count().value_or(0);
    is_cut |= is_terms && reply["other"].count() > 0;
    for (const Value bucket : reply[list]) {
      buckets.add(bucket[key].text(), bucket["count"].count().value_or(0));
    }
  }
  const BucketList* const lists = &buckets;
  const BucketTable table({&lists, 1}, false);

  Json merged;
  Count listed = 0;
  for (const BucketTable::Row row : table.ranked()) {
    if (asked["size"] == merged.size()) break;
    const Bucket bucket = table[row];
    Json entry = json_object(key, bucket.key);
    for (std::size_t i = 0; !is_terms && i < asked[list].size(); ++i) {
      if (asked[list][i]["name"] == entry["name"]) entry = asked[list][i];
    }
    entry["count"] = bucket.count;
    listed += bucket.count;
    merged.push_back(std::move(entry));
  }

  Json facet = json_object("field", asked["field"]);
  facet["total"] = total;
  facet["missing"] = missing;
  facet["other"] = total - std::min(total, listed);
  if (is_terms || !merged.is_null()) facet[list] = std::move(merged);
  if (is_cut) facet["inexact"] = true;
  return facet;
}

}  // namespace crosstally
