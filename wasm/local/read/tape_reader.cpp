#include "crosstally/local/tape_reader.hpp"

#include "crosstally/local/domain.hpp"

namespace crosstally::local {

MaybeProblem TapeReader::read(std::span<const std::uint32_t> words, std::string_view fresh_json) {
  auto document = Document::read(fresh_json);
  if (!document) {
    return draft_.fault_at(
        draft_.rows() + 1,
        "This row or one soon after holds broken Unicode text, or too many values.");
  }
  auto fresh = document->root().begin();
  const auto take_fresh = [&] { return *std::exchange(fresh, ++Value::Iterator(fresh)); };

  bool is_in_record = false;
  for (const std::uint32_t word : words) {
    if (!std::exchange(is_in_record, true)) draft_.add_row(draft_.rows() + 1);
    const std::uint32_t kind = word & 7;
    const bool in_list = (word & 8) != 0;
    const std::uint32_t number = word >> 4;
    if (kind == known_value) {
      draft_.put(kept_[number], in_list);
      continue;
    }
    if (kind == new_member) {
      members_.push_back(draft_.find_member(*members_[number], take_fresh().text()));
    } else if (kind != end_of_record) {
      const Draft::Entry entry = draft_.enter(take_fresh(), *members_[number]);
      if (kind == kept_value) kept_.push_back(entry);
      draft_.put(entry, in_list);
    }
    if (kind != end_of_record && !draft_.is_refused()) continue;
    if (MaybeProblem fault = draft_.end_record()) return fault;
    is_in_record = false;
  }
  return {};
}

}  // namespace crosstally::local
