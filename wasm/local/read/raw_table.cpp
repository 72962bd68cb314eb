#include "crosstally/local/raw_table.hpp"

#include "crosstally/base/text.hpp"
#include "crosstally/local/domain.hpp"
#include "crosstally/local/limits.hpp"
#include "crosstally/local/spelling.hpp"

namespace crosstally::local {
namespace {

constexpr std::size_t most_warnings = 100;

// Characters below U+0300, whose bytes are all below 0xCC, are the same in NFC.
bool may_change_in_nfc(std::string_view text) {
  return std::ranges::any_of(text, [](char c) { return static_cast<unsigned char>(c) >= 0xCC; });
}

// -99.0 and -99,0 are still the code -99, but 1,000 is not 1.
bool is_missing_code(std::string_view text, const Strings& codes) {
  if (codes.empty()) return false;
  const std::string folded = fold_case(trim(text));
  const auto number = parse_number(replace_all(folded, ",", "."));
  return std::ranges::any_of(codes, [&](const std::string& code) {
    return code == folded || (number && number == parse_number(code) && !folded.ends_with(",000"));
  });
}

Code add_unless_missing(RawColumn& written, std::string_view text) {
  if (written.missing.empty()) return written.column.add_text(text);
  if (const Code known = written.column.find_text(text)) return known;
  return is_missing_code(text, written.missing) ? no_value : written.column.add_text(text);
}

Code add_parts(RawColumn& written, std::string_view text) {
  if (is_missing_code(text, written.missing)) return no_value;
  std::vector<Code> values;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(written.separator), text.size());
    const std::string_view part = trim(text.substr(0, end));
    const Code value = part.empty() ? no_value : add_unless_missing(written, part);
    if (value != no_value) values.push_back(value);
    text.remove_prefix(std::min(end + written.separator.size(), text.size()));
  }
  return written.column.add_list(values);
}

}  // namespace

Result<std::size_t> RawTable::field(std::string_view name) {
  const std::size_t index = names_.intern(name) - 1;
  if (index < fields_.size()) return index;
  if (index >= most::fields) {
    return Problem{reason::too_large, concat({quote(name), " is a field beyond the limit of ",
                                              format_count(most::fields), " fields."})};
  }
  fields_.push_back({std::string(name)});
  if (hooks_.prepare) hooks_.prepare(fields_.back());
  open_lists_.emplace_back();
  return index;
}

std::uint64_t RawTable::bytes() const {
  std::uint64_t bytes = std::uint64_t{4} * rows();
  for (const RawColumn& written : fields_) {
    bytes += written.column.bytes(rows()) + written.places.bytes(written.places.rows());
  }
  return bytes;
}

std::string RawTable::place_name(Row row) const {
  return concat({fold_case(unit_), " ", format_count(places_[row])});
}

Problem RawTable::fault_at(std::size_t place, std::string_view fault) const {
  if (unit_.empty()) return {invalid_data, std::string(fault)};
  return {invalid_data, concat({unit_, " ", format_count(place), ": ", fault})};
}

void RawTable::warn(std::string remark) {
  if (warnings_.size() < most_warnings) warnings_.push_back(std::move(remark));
}

void RawTable::warn_at(std::size_t place, std::string_view remark, bool is_doubt) {
  std::string message = fault_at(place, remark).message;
  if (!is_doubt || doubts_.size() >= most_warnings) return warn(std::move(message));
  warnings_.push_back(message);
  doubts_.push_back(std::move(message));
}

std::string RawTable::normalized(std::string_view text) const {
  return hooks_.normalize && may_change_in_nfc(text) ? hooks_.normalize(text) : std::string(text);
}

Code RawTable::enter_text(RawColumn& written, std::string_view text, RawColumn::Form form) {
  // Cells come normalized. Ids stay as they are, since events and ledgers already name them.
  std::string composed;
  if (form == RawColumn::string && !written.is_id && !written.is_key && may_change_in_nfc(text) &&
      written.column.find_text(text) == no_value) {
    composed = normalized(text);
    text = composed;
  }
  const Code code =
      written.separator.empty() ? add_unless_missing(written, text) : add_parts(written, text);
  if (code != no_value) written.forms |= form;
  return code;
}

void RawTable::set_cells(std::size_t field, std::span<const Cell> cells) {
  RawColumn& written = fields_[field];
  Column& column = written.column;
  if (written.missing.empty() && written.separator.empty()) {
    written.forms |= RawColumn::cell;
    for (const auto& [row, text] : cells) column.set(row, column.add_text(text));
  } else {
    for (const auto& [row, text] : cells)
      column.set(row, enter_text(written, text, RawColumn::cell));
  }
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
    if (*expected == nullptr || (*expected)->name != value.name()) {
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
    bool has_items = false;
    for (const Value item : value) {
      if (item.is_object() || !steps_.empty()) {
        if (!std::exchange(has_items, true)) begin_items(member);
        begin_item();
      }
      add_value(item, member, true);
    }
    if (has_items) end_items();
    return;
  }
  if (value && !refusal_) put(enter(value, member), in_list);
}

RawTable::Entry RawTable::enter(Value scalar, Member& member) {
  if (member.field == no_field) {
    auto index = field(normalized(member.path));
    if (!index) {
      refusal_ = std::move(index.error());
      return {};
    }
    member.field = *index;
  }
  const RawColumn::Form form = scalar.is_string()                   ? RawColumn::string
                               : scalar.type() == TokenType::number ? RawColumn::number
                                                                    : RawColumn::boolean;
  return {member.field, enter_text(fields_[member.field], scalar.text(), form)};
}

void RawTable::put_in_list(Entry entry) {
  OpenList& list = open_lists_[entry.field];
  const Column& column = fields_[entry.field].column;
  const auto append = [&](Code value) { list.values.push_back(value); };
  if (list.values.empty()) {
    listed_fields_.push_back(entry.field);
    column.each_value(column.at(static_cast<Row>(rows() - 1)), append);
  }
  if (!steps_.empty()) {
    const std::size_t items = steps_[0].items;
    if (list.items < items) add_gaps(list, items - 1);
    list.items = items;
    add_place(steps_, list.places);
  }
  column.each_value(entry.code, append);
}

// Lets the list stand for that many objects.
void RawTable::add_gaps(OpenList& list, std::size_t items) {
  gaps_ += items - list.items;
  if (gaps_ <= limits::reply_values) {
    list.values.resize(list.values.size() + items - list.items, no_value);
  } else if (!refusal_) {
    refusal_ = Problem{reason::too_large,
                       concat({"The record's lists pass the limit of ",
                               format_count(limits::reply_values), " values and gaps."})};
  }
}

void RawTable::begin_items(const Member& list) {
  steps_.push_back({static_cast<std::uint32_t>(std::ranges::count(list.path, '.') + 1)});
}

void RawTable::end_items() {
  const std::size_t items = steps_.back().items;
  steps_.pop_back();
  if (!steps_.empty()) return;
  for (const std::size_t index : listed_fields_) {
    OpenList& list = open_lists_[index];
    if (list.items > 0) add_gaps(list, items);
    list.items = 0;
  }
}

MaybeProblem RawTable::end_record() {
  if (refusal_) return Problem{refusal_->code, fault_at(places_.back(), refusal_->message).message};
  for (const std::size_t index : listed_fields_) {
    const auto row = static_cast<Row>(rows() - 1);
    RawColumn& written = fields_[index];
    OpenList& list = open_lists_[index];
    written.column.set(row, written.column.add_list(list.values));
    if (!list.places.empty()) written.places.set(row, written.places.add_text(list.places));
    list.values.clear();
    list.places.clear();
  }
  listed_fields_.clear();
  gaps_ = 0;
  return {};
}

MaybeProblem RawTable::add_record(Value record, std::size_t place) {
  if (!record.is_object()) return fault_at(place, "A record must be an object.");
  add_row(place);
  add_members(record, root_, false);
  return end_record();
}

}  // namespace crosstally::local
