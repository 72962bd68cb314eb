#pragma once

#include "crosstally/base/json.hpp"
#include "crosstally/local/domain.hpp"

namespace crosstally::local {

inline constexpr std::string_view write_failed = "write_failed";

// The fields that the records' index maps, as last read. Writers only ever add to a mapping, and
// before they write a value, so the first to map a field decides for all of them how it is stored.
// See written_index.hpp for the twins of fields that events have typed.
class MappedFields {
 public:
  // Reads a mapping, and brings the catalog in line. Fails where they contradict each other.
  MaybeProblem learn(const Json& mappings, Catalog& catalog);

  // The properties that the mapping needs before the catalog's fields can be written.
  Json lacking(const Catalog& catalog) const;

  // False if a row holds a field that another writer must have mapped since.
  bool covers(const Json& data) const;

  // A row's values, each under the names that can hold it.
  Json stored(const Json& data) const;

  std::size_t size() const { return types_.size(); }
  // Whether the mapping tells readers that refused changes are outstanding.
  bool says_refused() const { return says_refused_; }

 private:
  void read_properties(const Json& parent, const std::string& prefix);
  MaybeProblem reconcile(const Field& mapped, Catalog& catalog) const;
  std::string_view type_of(std::string_view name) const;
  bool has_twin(std::string_view name) const;
  bool has_varied(std::string_view name) const;

  std::map<std::string, std::string, std::less<>> types_;
  bool says_refused_ = false;
};

// Whether the writer keeps this name, or one above it, for itself.
bool is_reserved(std::string_view name);

std::string twin_of(std::string_view name);

// A value as a keyword, spelt as the key of its bucket.
std::string keyword_of(const Json& scalar);

}  // namespace crosstally::local
