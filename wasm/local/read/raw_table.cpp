#include "crosstally/local/raw_table.hpp"

#include "crosstally/base/text.hpp"
#include "crosstally/local/domain.hpp"
#include "crosstally/local/limits.hpp"

namespace crosstally::local {

Result<std::size_t> RawTable::field(std::string_view name) {
  const std::size_t index = names_.intern(name) - 1;
  if (index < fields_.size()) return index;
  if (index >= most::fields) {
    return Problem{reason::too_large, concat({quote(name), " is a field beyond the limit of ",
                                              format_count(most::fields), " fields."})};
  }
  fields_.push_back({std::string(name)});
  open_lists_.emplace_back();
  return index;
}

std::uint64_t RawTable::bytes() const {
  std::uint64_t bytes = std::uint64_t{4} * rows();
  for (const RawColumn& written : fields_) bytes += written.column.bytes(rows());
  return bytes;
}

std::string RawTable::place_name(Row row) const {
  return concat({fold_case(unit_), " ", format_count(places_[row])});
}

Problem RawTable::fault_at(std::size_t place, std::string_view fault) const {
  if (unit_.empty()) return {invalid_data, std::string(fault)};
  return {invalid_data, concat({unit_, " ", format_count(place), ": ", fault})};
}

RawTable::Member* RawTable::find_member(Member& parent, std::string_view name) {
  std::string path = &parent == &root_ ? std::string(name) : concat({parent.path, ".", name});
  // {"a.b": 1} and {"a": {"b": 1}} are one field but two members.
  const std::string key = concat({format_count(name.size()), ":", path});
  if (const Code known = member_keys_.find(key)) return &members_[known - 1];
  if (path.size() > most::name_bytes || members_.size() >= 10 * most::fields) {
    refusal_ =
        Problem{reason::too_large,
                concat({quote(path), " passes the limit of ", format_count(most::fields),
                        " fields with names of ", format_count(most::name_bytes), " bytes."})};
    return nullptr;
  }
  member_keys_.intern(key);
  return &members_.emplace_back(Member{std::string(name), std::move(path)});
}

void RawTable::add_members(Value object, Member& parent, bool in_list) {
  Member** expected = &parent.first;
  for (const Value value : object) {
    if (*expected == nullptr || !same_bytes((*expected)->name, value.name())) {
      *expected = find_member(parent, value.name());
    }
    if (refusal_) return;
    Member& member = **expected;
    add_value(value, member, in_list);
    expected = &member.next;
  }
}

void RawTable::add_value(Value value, Member& member, bool in_list) {
  if (value.is_object()) return add_members(value, member, in_list);
  if (value.is_array()) {
    for (const Value item : value) add_value(item, member, true);
    return;
  }
  if (value && !refusal_) put(enter(value, member), in_list);
}

RawTable::Entry RawTable::enter(Value scalar, Member& member) {
  if (member.field == no_field) {
    auto index = field(member.path);
    if (!index) {
      refusal_ = std::move(index.error());
      return {};
    }
    member.field = *index;
  }
  RawColumn& written = fields_[member.field];
  written.forms |= scalar.is_string()                   ? string
                   : scalar.type() == TokenType::number ? number
                                                        : boolean;
  return {member.field, written.column.add_text(scalar.text())};
}

void RawTable::put_in_list(Entry entry) {
  std::vector<Code>& values = open_lists_[entry.field];
  if (values.empty()) {
    listed_fields_.push_back(entry.field);
    const Code earlier = fields_[entry.field].column.at(static_cast<Row>(rows() - 1));
    if (earlier != no_value) values.push_back(earlier);
  }
  values.push_back(entry.code);
}

MaybeProblem RawTable::end_record() {
  if (refusal_) return Problem{refusal_->code, fault_at(places_.back(), refusal_->message).message};
  for (const std::size_t index : listed_fields_) {
    Column& column = fields_[index].column;
    column.set(static_cast<Row>(rows() - 1), column.add_list(open_lists_[index]));
    open_lists_[index].clear();
  }
  listed_fields_.clear();
  return {};
}

MaybeProblem RawTable::add_record(Value record, std::size_t place) {
  if (!record.is_object()) return fault_at(place, "A record must be an object.");
  add_row(place);
  add_members(record, root_, false);
  return end_record();
}

}  // namespace crosstally::local
