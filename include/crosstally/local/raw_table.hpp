#pragma once

#include <deque>

#include "crosstally/base/result.hpp"
#include "crosstally/local/column.hpp"
#include "crosstally/reply/document.hpp"

namespace crosstally::local {

struct RawColumn {
  std::string name;
  Column column;
  unsigned forms = 0;
};

// Rows as they were written, before any value has a type. Nothing reaches an index until a whole
// raw table has been read and typed.
class RawTable {
 public:
  // How the values of a field were written. A sheet's cells do not say what they are.
  enum Form : std::uint8_t { string = 1, number = 2, boolean = 4, cell = 8 };

  static constexpr std::size_t no_field = -1;

  // A name at one place in the records. Records mostly repeat their order of names, so each
  // remembers which came next.
  struct Member {
    std::string name;
    std::string path;
    Member* first = nullptr;
    Member* next = nullptr;
    std::size_t field = no_field;
  };

  // A value in the dictionary of a field.
  struct Entry {
    std::size_t field = no_field;
    Code code = no_value;
  };

  // `unit` is what places count in messages, such as "Row". Empty for an event's one row.
  explicit RawTable(std::string_view unit) : unit_(unit) {}

  void count_in(std::string_view unit) { unit_ = unit; }

  Row add_row(std::size_t place) {
    places_.push_back(static_cast<std::uint32_t>(place));
    return static_cast<Row>(places_.size() - 1);
  }
  // Finds or adds a field.
  Result<std::size_t> field(std::string_view name);

  // Adds a JSON object as a row. Nested names are joined with dots, and lists are flattened.
  MaybeProblem add_record(Value record, std::size_t place);

  // The steps of `add_record`, after `add_row`. Past a limit they do nothing, and `end_record`
  // fails.
  Member& root() { return root_; }
  Member* find_member(Member& parent, std::string_view name);
  Entry enter(Value scalar, Member& member);
  void put(Entry entry, bool in_list) {
    if (entry.code == no_value) return;
    Column& column = fields_[entry.field].column;
    if (in_list || column.rows() == rows()) return put_in_list(entry);
    column.set(static_cast<Row>(rows() - 1), entry.code);
  }
  bool is_refused() const { return refusal_.has_value(); }
  MaybeProblem end_record();

  std::size_t rows() const { return places_.size(); }
  std::uint64_t bytes() const;
  std::vector<RawColumn>& fields() { return fields_; }

  std::size_t place_of(Row row) const { return places_[row]; }
  // "row 7"
  std::string place_name(Row row) const;
  // "Row 7: " and the fault.
  Problem fault_at(std::size_t place, std::string_view fault) const;

 private:
  void add_members(Value object, Member& parent, bool in_list);
  void add_value(Value value, Member& member, bool in_list);
  void put_in_list(Entry entry);

  std::string_view unit_;
  std::vector<std::uint32_t> places_;
  std::vector<RawColumn> fields_;
  Dictionary names_;

  Member root_;
  std::deque<Member> members_;
  Dictionary member_keys_;
  std::vector<std::vector<Code>> open_lists_;  // by field, for the row being read
  std::vector<std::size_t> listed_fields_;
  MaybeProblem refusal_;
};

}  // namespace crosstally::local
