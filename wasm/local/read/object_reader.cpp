#include "crosstally/local/object_reader.hpp"

#include "crosstally/local/domain.hpp"

namespace crosstally::local {

MaybeProblem ObjectReader::read(std::string_view fresh_json, std::span<const std::uint32_t> words) {
  auto document = Document::read(fresh_json);
  if (!document) {
    return raw_.fault_at(
        raw_.rows() + 1,
        "This row or one soon after holds broken Unicode text, or too many values.");
  }
  if (document->root().is_object()) return read_column(document->root(), words);
  auto fresh = document->root().begin();
  const auto take_fresh = [&] { return *std::exchange(fresh, ++Value::Iterator(fresh)); };

  bool is_in_record = false;
  for (const std::uint32_t word : words) {
    if (!std::exchange(is_in_record, true)) raw_.add_row(raw_.rows() + 1);
    const std::uint32_t kind = word & 7;
    const bool in_list = (word & 8) != 0;
    const std::uint32_t number = word >> 4;
    if (kind == known_value) {
      raw_.put(kept_[number], in_list);
      continue;
    }
    if (kind == new_member) {
      members_.push_back(raw_.find_member(*members_[number], take_fresh().text()));
    } else if (kind == begin_items) {
      raw_.begin_items(*members_[number]);
    } else if (kind == begin_item) {
      raw_.begin_item();
    } else if (kind == end_items) {
      raw_.end_items();
    } else if (kind != end_of_record) {
      const RawTable::Entry entry = raw_.enter(take_fresh(), *members_[number]);
      if (kind == kept_value) kept_.push_back(entry);
      raw_.put(entry, in_list);
    }
    if (kind != end_of_record && !raw_.is_refused()) continue;
    if (MaybeProblem fault = raw_.end_record()) return fault;
    is_in_record = false;
  }
  return {};
}

MaybeProblem ObjectReader::read_column(Value part, std::span<const std::uint32_t> words) {
  auto row = static_cast<Row>(part["firstRow"].count().value_or(0));
  while (raw_.rows() < row + words.size()) raw_.add_row(raw_.rows() + 1);
  RawTable::Member* member = raw_.find_member(raw_.root(), part["name"].text());
  column_values_.resize(1 + static_cast<std::size_t>(part["known"].count().value_or(0)));
  for (const Value value : part["values"]) {
    if (raw_.is_refused()) break;
    column_values_.push_back(value ? raw_.enter(value, *member).code : no_value);
  }
  if (raw_.is_refused()) return raw_.end_record();
  if (member->field == RawTable::no_field) return {};
  Column& column = raw_.fields()[member->field].column;
  for (const std::uint32_t word : words) column.set(row++, column_values_[word]);
  return {};
}

}  // namespace crosstally::local
