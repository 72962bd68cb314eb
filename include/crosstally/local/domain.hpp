#pragma once

#include <map>
#include <set>

#include "crosstally/base/input.hpp"
#include "crosstally/base/text.hpp"
#include "crosstally/network/schema.hpp"

namespace crosstally::local {

inline constexpr std::string_view invalid_data = "invalid_data";

using FieldMap = std::map<std::string, Field, std::less<>>;

// Where the rows of one entity go: into the records, or into one reference.
//
// For a reference, this is the plan of the enrichment, which the index and the OpenSearch writer
// both follow. A record's `fields` take the values of the rows that its `key` names, in the order
// of the keys. Until one of those rows is known, even as deleted, the record keeps its own values.
struct Target {
  std::string entity;
  std::string id;  // the field that identifies a row

  std::string path;  // empty for the records
  std::string key;
  Strings fields;  // as the records name them, under `path`

  bool is_reference() const { return !path.empty(); }
};

enum class TimeUnit : std::uint8_t { days, seconds, milliseconds, microseconds, nanoseconds };

struct Domain {
  std::string index;
  std::vector<Target> targets;  // the records, then each reference
  FieldMap declared;
  std::map<std::string, TimeUnit> event_date_units;  // by the name of a declared date
  Strings permissions;
  bool requires_ids = false;  // otherwise a file without ids has its rows numbered
  bool ignores_ids = false;   // rows are numbered whatever they hold
};

Domain read_domain(const Input& input);
Result<Domain> read_domain(std::string_view json);

// The fields known so far, declared or inferred. One that has held no value yet is `guessed`, and
// takes its type from the first that come. One that events have typed is provisional: its type is
// the narrowest that holds the values of all events so far, which no order of them can change.
class Catalog {
 public:
  explicit Catalog(Domain domain);

  const Domain& domain() const { return domain_; }
  const FieldMap& fields() const { return fields_; }
  const Field* find(std::string_view name) const;
  // The spelling of the records' id field. Empty until known, and while rows are numbered.
  const std::string& id_field() const { return id_field_; }

  // True when the domain or a file has given the field its type, so that no event can change it.
  bool is_settled(std::string_view name) const;

  // False when that was known already.
  bool learn(const Field& field, bool provisional = false);
  // Takes over what another writer has decided, whatever was known.
  void adopt(const Field& field, bool provisional);
  void learn_id_field(std::string_view name);

  // What `discover()` gives: see Discovery in web/types/plan.ts.
  std::string discovery_json() const;

 private:
  Domain domain_;
  FieldMap fields_;
  std::set<std::string, std::less<>> provisional_;
  std::string id_field_;
};

// Equal for names that differ only in case, blanks, hyphens and underscores.
std::string loose_name(std::string_view name);

}  // namespace crosstally::local
