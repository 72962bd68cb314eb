#include "crosstally/local/json_reader.hpp"

#include "crosstally/base/limits.hpp"
#include "crosstally/local/json_wrapper.hpp"
#include "crosstally/local/limits.hpp"

namespace crosstally::local {
namespace {

std::string unreadable(const Problem& problem) {
  if (problem.code != reason::too_large) {
    return "The record is not valid JSON. Look for NaN, a stray comma or quote, or broken Unicode.";
  }
  return concat({"The record passes the limit of ", format_count(limits::json_depth), " levels or ",
                 format_count(limits::reply_values), " values."});
}

}  // namespace

MaybeProblem JsonReader::add(std::string_view text, std::size_t line, bool may_wrap) {
  auto document = Document::read(text);
  if (!document) return raw_.fault_at(line, unreadable(document.error()));
  const Value root = document->root();
  if (!records_.empty()) return add_listed_records(raw_, root, records_, line);
  return may_wrap ? add_lone_object(raw_, root, id_field_, line) : raw_.add_record(root, line);
}

MaybeProblem JsonReader::add_first(bool is_alone) {
  return first_.empty() ? MaybeProblem() : add(std::exchange(first_, {}), first_line_, is_alone);
}

MaybeProblem JsonReader::read_between_records(char c) {
  if (c == '\n') ++line_;
  if (c == ' ' || c == '\n' || c == '\r' || c == '\t' || c == ',') return {};
  if (c == (in_list_ ? ']' : '[')) {
    in_list_ = !in_list_;
    return {};
  }
  return raw_.fault_at(line_, "A record must be a JSON object, which starts with {.");
}

void JsonReader::scan_record(std::string_view piece, std::size_t& at) {
  const char* next = piece.data() + at;
  const char* const end = piece.data() + piece.size();
  if (std::exchange(escaped_, false)) ++next;
  while (next < end) {
    if (in_string_) {
      while (next < end && *next != '"' && *next != '\\') ++next;
      if (next == end) break;
      in_string_ = *next++ != '"';
      escaped_ = in_string_ && next == end;
      if (in_string_ && !escaped_) ++next;
      continue;
    }
    const char c = *next++;
    if (c == '"') {
      in_string_ = true;
    } else if (c == '{') {
      ++depth_;
    } else if (c == '\n') {
      ++line_;
    } else if (c == '}' && --depth_ == 0) {
      break;
    }
  }
  at = next - piece.data();
}

MaybeProblem JsonReader::read(std::string_view piece, std::span<const std::uint32_t> /*words*/) {
  for (std::size_t at = 0; at < piece.size();) {
    if (depth_ == 0 && piece[at] != '{') {
      if (MaybeProblem fault = read_between_records(piece[at++])) return fault;
      continue;
    }
    if (depth_ == 0) record_line_ = line_;
    const std::size_t start = at;
    scan_record(piece, at);
    std::string_view record = piece.substr(start, at - start);
    if (depth_ > 0 || !open_record_.empty()) record = open_record_ += record;
    if (record.size() > most::record_bytes) {
      return raw_.fault_at(
          record_line_, concat({"The object that starts here passes the limit of ",
                                format_count(most::record_bytes >> 20),
                                " MiB. A large file must be a list of records, or JSON Lines."}));
    }
    if (depth_ > 0) break;

    if (first_line_ == 0 && !in_list_ && raw_.rows() == 0 && records_.empty()) {
      first_ = record;
      first_line_ = record_line_;
    } else {
      if (MaybeProblem fault = add_first(false)) return fault;
      if (MaybeProblem fault = add(record, record_line_, false)) return fault;
    }
    open_record_.clear();
  }
  return {};
}

MaybeProblem JsonReader::finish() {
  if (depth_ > 0) return raw_.fault_at(record_line_, "The record that starts here never ends.");
  if (in_list_) return raw_.fault_at(line_, "The file is cut off: its list does not end.");
  return add_first(!is_lines_);
}

}  // namespace crosstally::local
