#include "crosstally/kinds/arranger/one_child.hpp"

#include "crosstally/kinds/arranger/guesses.hpp"
#include "crosstally/kinds/arranger/notes.hpp"
#include "crosstally/kinds/arranger/sqon_writer.hpp"

namespace crosstally::arranger {
namespace {

constexpr std::string_view children_alias = "checkChildren";
constexpr std::string_view parents_alias = "checkParents";

// The fields whose buckets are to hold every child, and how many buckets of each.
struct ChildLists {
  std::vector<const Field*> fields;
  std::size_t most_buckets = 0;
};

ChildLists child_lists(const Field& id, const Schema& schema) {
  constexpr std::size_t most_siblings = 6;
  ChildLists siblings{.most_buckets = 100};
  if (notes_of(id).one_child_proof == OneChildProof::by_siblings) {
    for (const auto& [name, field] : schema.fields()) {
      const bool has_buckets = field.type == FieldType::keyword || field.type == FieldType::boolean;
      if (has_buckets && field.nested_path == id.nested_path && &field != &id && !field.guessed &&
          is_aggregated_by_name(field.name) && siblings.fields.size() < most_siblings) {
        siblings.fields.push_back(&field);
      }
    }
  }
  // As many as an index lists by default, but for the missing bucket.
  return siblings.fields.empty() ? ChildLists{{&id}, 65'000} : siblings;
}

// At least the number of children. Nothing if the list is cut, or some child is in no bucket.
std::optional<Count> children_in(Value buckets, std::size_t most_buckets) {
  if (!buckets.is_array()) return {};
  Count children = 0;
  std::size_t size = 0;
  for (const Value bucket : buckets) {
    // A bucket's own count is of records. The missing bucket has no other.
    const auto count = bucket["filter_by_term"]["doc_count"].count();
    if (!count || ++size == most_buckets) return {};
    children = sum_of(children, *count);
  }
  return children;
}

}  // namespace

void add_one_child_proof(const Field& id, const Schema& schema, Query& query) {
  const ChildLists lists = child_lists(id, schema);
  std::string selection = "aggregations{";
  for (const Field* field : lists.fields) {
    selection += aggregation_name(field->name) + "{...children}";
  }
  query.search(children_alias, selection + '}');
  query.define(concat(
      {"fragment children on Aggregations{children:buckets(max:", format_count(lists.most_buckets),
       "){filter_by_term(filter:{content:[]})}}"}));
  // Every child meets `not-in []`.
  query.count(parents_alias,
              sqon_group("and", list_of(sqon_clause("not-in", id.name, Json::array()))));
}

Decoded<Count> read_one_child_proof(const Field& id, const Schema& schema, const Results& results) {
  const ChildLists lists = child_lists(id, schema);
  const auto parents = results.count(parents_alias);
  Count sharing = limits::count;
  for (const Field* field : lists.fields) {
    const Value buckets = results[children_alias][aggregation_name(field->name)]["children"];
    const auto children = children_in(buckets, lists.most_buckets);
    // Each child beyond a record's first makes at most two share.
    if (parents && children >= parents) sharing = std::min(sharing, 2 * (*children - *parents));
  }
  constexpr Count few = 10;  // one in so many
  // Masked counts that agree prove nothing.
  const bool is_masked = static_cast<bool>(results.masking());
  if (!is_masked && sharing <= parents.value_or(0) / few) return sharing;
  const OneChildProof next =
      is_masked || lists.fields[0] == &id ? OneChildProof::none : OneChildProof::by_ids;
  return ask_again_with([name = canonical_name(id.name), next](Schema& amended) {
    Field* field = amended.find_to_amend(name);
    if (!field) return;
    OneChildProof& proof = edit_notes(*field).one_child_proof;
    proof = std::max(proof, next);
  });
}

}  // namespace crosstally::arranger
