#pragma once

#include <map>

#include "crosstally/kinds/guppy/filter_writer.hpp"

// The request and the reply for counts. Each question is an alias under `_aggregation`.
namespace crosstally::guppy {

// An alias is a probe's position, one of these parts, and whose records it counts.
namespace part {
inline constexpr std::string_view records = "n";  // in scope, or with a value to measure
inline constexpr std::string_view missing = "m";
inline constexpr std::string_view measure = "v";
}  // namespace part

struct Alias {
  std::size_t probe = 0;
  std::string_view part;
  bool is_excess = false;    // see `Difference`
  bool is_readable = false;  // only of the records that the user may read

  std::string name() const;
};

// The aliases of the check that the missing label is the node's.
inline constexpr std::string_view found_by_label = "labelled";
inline constexpr std::string_view found_without_label = "unlabelled";

// The records whose count is a probe's `part::records`, or for a list its `part::missing`.
Filter counted_by(const Probe& probe);

class CountRequest {
 public:
  explicit CountRequest(const Node& node) : node_(node) {}

  // Probes are numbered in the order in which they are added.
  MaybeProblem add(const Probe& probe);
  std::size_t searches() const { return searches_; }
  // Ends the request, and gives its body. `record_query` is a root field to add, with `$sort`.
  std::string finish(std::string_view record_query = {}, Json sort = {});
  // The name of a variable that holds the filter.
  std::string variable_for(const Json& filter);

 private:
  void ask(std::string_view alias, const Json& filter, std::string_view arguments,
           std::string_view selection);
  void ask(std::string_view name, const Difference& filter, std::string_view arguments,
           std::string_view selection);
  MaybeProblem add_values(const Probe& probe);
  MaybeProblem add_numbers(const Probe& probe);
  void check_label();

  Node node_;
  std::size_t probes_ = 0;
  std::size_t searches_ = 0;
  std::string aliases_;
  std::map<Json, std::string> variables_;
  Strings labelled_fields_;
};

inline constexpr BucketShape value_lists{.list = "values", .key = "key", .count = "count"};

// One answer for each probe. For hits, that is their count.
Decoded<std::vector<Answer>> read_counts(std::span<const Probe> probes, const Node& node,
                                         Document& document);

}  // namespace crosstally::guppy
