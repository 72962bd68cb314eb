#pragma once

#include <deque>

#include "crosstally/base/result.hpp"
#include "crosstally/local/list_places.hpp"
#include "crosstally/local/raw_column.hpp"
#include "crosstally/reply/document.hpp"

namespace crosstally::local {

// Rows as they were written, before any value has a type. Nothing reaches an index until a whole
// table has been read and typed.
class RawTable {
 public:
  static constexpr std::size_t no_field = -1;

  // What the table needs from outside. Either may be absent.
  struct Hooks {
    std::function<void(RawColumn&)> prepare;                 // sets the rules of a new column
    std::function<std::string(std::string_view)> normalize;  // to Unicode's NFC
  };

  // A name at one place in the records. Records mostly repeat their order of names, so each
  // remembers which came next.
  struct Member {
    std::string name;
    std::string path;
    Member* first = nullptr;
    Member* next = nullptr;
    std::size_t field = no_field;
  };

  // A value, or a list of them, in the dictionary of a field.
  struct Entry {
    std::size_t field = no_field;
    Code code = no_value;
  };

  // `unit` is what places count in messages, such as "Row". Empty for an event's one row.
  explicit RawTable(std::string_view unit, Hooks hooks = {})
      : unit_(unit), hooks_(std::move(hooks)) {}

  void count_in(std::string_view unit) { unit_ = unit; }

  Row add_row(std::size_t place) {
    places_.push_back(static_cast<std::uint32_t>(place));
    return static_cast<Row>(places_.size() - 1);
  }
  // Finds or adds a field.
  Result<std::size_t> field(std::string_view name);
  bool has_field(std::string_view name) const { return names_.find(name) != no_value; }

  // A sheet's cell that is not empty.
  struct Cell {
    Row row;
    std::string_view text;
  };
  void set_cells(std::size_t field, std::span<const Cell> cells);

  // Adds a JSON object as a row. Nested names are joined with dots, and lists are flattened.
  MaybeProblem add_record(Value record, std::size_t place);

  // The steps of `add_record`, after `add_row`. Past a limit they do nothing, and `end_record`
  // fails.
  Member& root() { return root_; }
  Member* find_member(Member& parent, std::string_view name);
  void add_value(Value value, Member& member, bool in_list);
  Entry enter(Value scalar, Member& member);
  void put(Entry entry, bool in_list) {
    if (entry.code == no_value) return;
    Column& column = fields_[entry.field].column;
    if (in_list || column.rows() == rows()) return put_in_list(entry);
    column.set(static_cast<Row>(rows() - 1), entry.code);
  }
  // Around the items of a list of objects, or of a list within one. In the outermost, an object
  // that lacks a field leaves a gap in that field's list, so that its values keep the same
  // position.
  void begin_items(const Member& list);
  void begin_item() { ++steps_.back().items; }
  void end_items();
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

  // A doubt is a warning that may mean a wrong count.
  void warn(std::string remark);
  void warn_at(std::size_t place, std::string_view remark, bool is_doubt = false);
  const Strings& warnings() const { return warnings_; }
  const Strings& doubts() const { return doubts_; }

 private:
  // A field's values in the row being read.
  struct OpenList {
    std::vector<Code> values;
    std::size_t items = 0;  // how many objects of the open list they stand for
    std::string places;
  };

  Code enter_text(RawColumn& written, std::string_view text, RawColumn::Form form);
  std::string normalized(std::string_view text) const;
  void add_members(Value object, Member& parent, bool in_list);
  void put_in_list(Entry entry);
  void add_gaps(OpenList& list, std::size_t items);

  std::string_view unit_;
  Hooks hooks_;
  std::vector<std::uint32_t> places_;
  std::vector<RawColumn> fields_;
  Dictionary names_;
  Strings warnings_;
  Strings doubts_;

  Member root_;
  std::deque<Member> members_;
  Dictionary member_keys_;
  std::vector<OpenList> open_lists_;  // by field
  std::vector<std::size_t> listed_fields_;
  std::vector<ListStep> steps_;
  std::size_t gaps_ = 0;  // in the row being read
  MaybeProblem refusal_;
};

// Reads one format into a RawTable, a piece at a time.
class RowReader {
 public:
  RowReader() = default;
  RowReader(const RowReader&) = delete;
  RowReader& operator=(const RowReader&) = delete;
  virtual ~RowReader() = default;

  // Only ObjectReader takes words.
  virtual MaybeProblem read(std::string_view piece, std::span<const std::uint32_t> words) = 0;
  virtual MaybeProblem finish() { return {}; }
};

}  // namespace crosstally::local
