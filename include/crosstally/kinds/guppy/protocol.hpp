#pragma once

#include "crosstally/kinds/kind.hpp"
#include "crosstally/reply/document.hpp"

// What the parts of the Guppy kind share.
namespace crosstally::guppy {

struct Settings {
  std::string index;
  std::string id_field;       // empty for Gen3's usual names
  std::string missing_label;  // the value that stands for no value in a filter
  Count limit = 0;            // of the tier that masks; 0 if it is not known
};

// What has been learnt of the node. The defaults hold until its replies show otherwise.
struct Notes {
  bool is_all_readable = false;    // it counts no record that the user may not read
  bool negates_lists = false;      // `!=` takes a list, as it does from version 0.23
  bool has_unknown_label = false;  // `missing_label` does not find the records without a value

  bool operator==(const Notes&) const = default;
};

// A node, with all that is known of it.
struct Node {
  const Settings& settings;
  const Schema& schema;

  const Notes& notes() const { return schema.notes().read<Notes>(); }
  // By the node's own name, which must be one of its fields.
  const Field& field(std::string_view name) const;
};

// Selects `a.b` as `a{b}`, with `alias` before each name and `inner` after the last.
std::string select_path(std::string_view path, std::string_view alias = {},
                        std::string_view inner = {});

// Completes "A Guppy node cannot ...".
Problem cannot(std::string_view what);

// Asks for the query to be planned again, with one of the notes changed.
Failure amendment(Problem problem, bool Notes::* note, bool value);

// The failure that a reply amounts to, with its remedy.
MaybeFailure failure_of(const Reply& reply, Value body);

// Makes a nested field of every parent, since Guppy serves no other objects.
void declare_parents(Schema& schema);

std::string discovery_query(const Settings& settings);
Decoded<Schema> read_fields(const Settings& settings, const Reply& reply);

}  // namespace crosstally::guppy
