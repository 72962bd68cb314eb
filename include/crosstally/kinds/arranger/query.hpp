// One GraphQL request to an Arranger node, and the parts of its reply.
#pragma once

#include "crosstally/kinds/kind.hpp"
#include "crosstally/reply/document.hpp"

namespace crosstally::arranger {

// Collects the searches of a request. Each is a field of the document type.
class Query {
 public:
  Query(const Schema& schema, std::string_view document_type)
      : schema_(&schema), document_type_(document_type) {}

  // Each declares a variable, and gives the text that refers to it.
  std::string variable(std::string_view name, std::string_view type, Json value);
  std::string filters(std::string_view name, Json sqon);
  std::string sort(std::string_view name, Json keys);

  // An alias may be empty.
  void search(std::string_view alias, std::string_view field);
  // Counts the records that match `sqon`. With an order, only those in shards that can sort by it.
  void count(std::string_view alias, Json sqon = {}, Json order = {});
  void define(std::string_view fragment) { fragments_ += fragment; }

  // Gives the call its body and its weight.
  void write_to(Call& call) const;

 private:
  const Schema* schema_;
  std::string_view document_type_;
  Strings declarations_;
  Json variables_ = Json::object();
  std::string searches_;
  std::string fragments_;
  std::size_t search_count_ = 0;
};

// The searches of a reply, by alias.
class Results {
 public:
  // `rules` are those that the node's settings and the reply itself state.
  Results(Value body, std::string_view document_type, const Masking& rules = {});

  Value operator[](std::string_view alias) const { return data_[alias]; }
  // As it is shown, or 0 if it is plainly masked. No mask shows a higher count as lower than
  // another, so a shown difference is a true one. But equal counts then prove nothing.
  std::optional<Count> count(std::string_view alias) const;
  // The rules, and what the reply's totals show of them.
  const Masking& masking() const { return masking_; }
  // The node's message, if that search failed.
  std::optional<std::string_view> error(std::string_view alias) const;
  Value errors() const { return errors_; }

 private:
  Value errors_;
  Value data_;
  Masking masking_;
};

// The alias of the search in which an error arose. Empty if it concerns the whole request.
std::string_view alias_of(Value error);

// A field's name among the aggregations.
std::string aggregation_name(std::string_view field);
// Whether Arranger gets the field's own name back from that one.
bool is_aggregated_by_name(std::string_view field);

}  // namespace crosstally::arranger
