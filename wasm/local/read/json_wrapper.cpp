#include "crosstally/local/json_wrapper.hpp"

#include <array>

#include "crosstally/local/domain.hpp"

namespace crosstally::local {
namespace {

// Lists under these names describe the records, and are not taken for them.
constexpr std::array<std::string_view, 6> column_lists = {"columns", "cols",    "fields",
                                                          "header",  "headers", "schema"};
constexpr std::array<std::string_view, 3> remark_lists = {"errors", "warnings", "links"};

constexpr std::string_view as_one_record = "format to \"jsonl\" if the object is one record.";

struct List {
  Value items;
  Value parent;
  std::string path;
};

bool is_container(Value value) { return value.is_array() || value.is_object(); }
bool is_empty_list(Value value) { return value.is_array() && value.begin() == value.end(); }

// Finds lists of objects or of lists, and stops at the second.
void find_lists(Value object, const std::string& prefix, std::vector<List>& lists) {
  for (const Value member : object) {
    if (lists.size() > 1) return;
    if (member.is_object()) {
      find_lists(member, concat({prefix, shorten(member.name(), 120), "."}), lists);
    } else if (member.is_array() && is_container(member.first()) &&
               !is_among(member.name(), column_lists) && !is_among(member.name(), remark_lists)) {
      lists.push_back({member, object, concat({prefix, member.name()})});
    }
  }
}

// The names of the cells of rows that are lists. Empty unless every column has its own.
Strings column_names(Value parent) {
  Value columns;
  for (const std::string_view name : column_lists) {
    if (!columns && parent[name].is_array()) columns = parent[name];
  }
  Strings names;
  for (const Value column : columns) {
    const Value name = !column.is_object() ? column
                       : column["name"]    ? column["name"]
                                           : column["id"];
    names.emplace_back(name.text());
  }
  Strings distinct = names;
  sort_unique(distinct);
  return distinct.size() == names.size() && !is_among("", names) ? names : Strings();
}

MaybeProblem add_cells(RawTable& raw, Value row, const Strings& names) {
  const std::size_t place = raw.rows() + 1;
  std::size_t cells = 0;
  for (auto at = row.begin(); at != row.end(); ++at) ++cells;
  if (names.empty() || !row.is_array() || cells != names.size()) {
    return raw.fault_at(place,
                        "A record must be an object, or a list with one value for each name in a "
                        "\"columns\" or \"fields\" list beside the records.");
  }
  raw.add_row(place);
  auto name = names.begin();
  for (const Value cell : row) {
    RawTable::Member* member = raw.find_member(raw.root(), *name++);
    if (member == nullptr) break;
    raw.add_value(cell, *member, false);
  }
  return raw.end_record();
}

MaybeProblem add_items(RawTable& raw, Value items, Value parent) {
  raw.count_in("Record");
  const Strings names = column_names(parent);
  for (const Value item : items) {
    if (MaybeProblem fault =
            item.is_object() ? raw.add_record(item, raw.rows() + 1) : add_cells(raw, item, names)) {
      return fault;
    }
  }
  return {};
}

// With no list of records in it, an object is one only if it is flat. Otherwise it may be a table
// in another shape: by column, or keyed by id.
MaybeProblem add_unlisted(RawTable& raw, Value object, std::size_t line) {
  for (const Value member : object) {
    if (!is_container(member)) continue;
    if (is_empty_list(member) && ++object.begin() == object.end()) return {};
    return raw.fault_at(
        line, is_empty_list(member)
                  ? concat({"This could be one record, or ", quote(member.name()),
                            " an empty list of them. Set the load option records to the list's "
                            "name, or ",
                            as_one_record})
                  : concat({"The file is one object, and no list of records was found in it. Write "
                            "it as a list, set the load option records to the list's name, or set ",
                            as_one_record}));
  }
  return raw.add_record(object, line);
}

}  // namespace

MaybeProblem add_listed_records(RawTable& raw, Value wrapper, std::string_view path,
                                std::size_t line) {
  Value parent = wrapper;
  std::string_view rest = path;
  while (!parent[rest] && has(rest, ".")) {
    parent = parent[rest.substr(0, rest.find('.'))];
    rest.remove_prefix(rest.find('.') + 1);
  }
  if (parent[rest].is_array()) return add_items(raw, parent[rest], parent);
  raw.count_in("Line");
  return raw.fault_at(line, concat({"The load option records names ", quote(path),
                                    ", but the object here has no such list."}));
}

MaybeProblem add_lone_object(RawTable& raw, Value object, std::string_view id_field,
                             std::size_t line) {
  std::vector<List> lists;
  find_lists(object, "", lists);
  bool has_id = false;
  for (const Value member : object)
    has_id |= !is_container(member) && loose_name(member.name()) == loose_name(id_field);

  if (has_id) {
    if (!lists.empty()) {
      raw.warn_at(line,
                  concat({"The file was taken for one record, as it has an id. Set records to ",
                          quote(lists[0].path), " to load that list, or ", as_one_record}),
                  true);
    }
    return raw.add_record(object, line);
  }
  if (lists.empty()) return add_unlisted(raw, object, line);
  if (lists.size() == 1) return add_items(raw, lists[0].items, lists[0].parent);
  return raw.fault_at(line, concat({"Both ", quote(lists[0].path), " and ", quote(lists[1].path),
                                    " could hold the records. Name one in the load option "
                                    "records."}));
}

}  // namespace crosstally::local
