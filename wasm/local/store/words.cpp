#include "crosstally/local/words.hpp"

#include "crosstally/base/text.hpp"

namespace crosstally::local {
namespace {

constexpr bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool is_plain(char c) { return is_letter(c) || is_digit(c); }
// At either end of a stretch these belong to no word.
constexpr bool is_punctuation(char c) { return is_ascii(c) && !is_plain(c); }

std::uint32_t utf16_length(std::string_view text) {
  std::uint32_t length = 0;
  for (const char c : text) {
    if (!is_continuation(c)) length += static_cast<unsigned char>(c) >= 0xF0 ? 2 : 1;
  }
  return length;
}

std::string_view first_character(std::string_view text) {
  return text.empty() ? text : text.substr(0, character_length(text));
}

}  // namespace

const std::vector<Word>& WordBreaker::ask_platform(std::string_view stretch) {
  constexpr std::size_t most_remembered_bytes = std::size_t{2} << 20;
  if (asked_.bytes() > most_remembered_bytes) {
    asked_ = {};
    answers_.clear();
  }
  const Code code = asked_.intern(stretch);
  if (code > answers_.size()) {
    for (Word& word : answers_.emplace_back(platform_(stretch))) word.text = fold_case(word.text);
  }
  return answers_[code - 1];
}

std::vector<Word> WordBreaker::words(std::string_view text) {
  std::vector<Word> words;
  std::uint32_t offset = 0;
  while (!text.empty()) {
    if (is_punctuation(text[0])) {
      text.remove_prefix(1);
      ++offset;
      continue;
    }
    const std::string_view whole(text.begin(), std::ranges::find_if(text, is_blank));
    std::string_view stretch = whole;
    while (is_punctuation(stretch.back())) stretch.remove_suffix(1);
    if (std::ranges::all_of(stretch, is_plain)) {
      words.push_back({fold_case(stretch), offset, offset + utf16_length(stretch)});
    } else {
      for (const Word& word : ask_platform(stretch)) {
        words.push_back({word.text, offset + word.start, offset + word.end});
      }
    }
    offset += utf16_length(whole);
    text.remove_prefix(whole.size());
  }
  return words;
}

bool WordIndex::catch_up(const Column& column, WordBreaker& breaker,
                         const IsTurnOver& is_turn_over) {
  constexpr std::size_t bytes_between_checks = 4'096;
  std::size_t bytes = 0;
  for (auto value = static_cast<Code>(starts_.size() - 1); value < column.end(); ++value) {
    if (!column.is_list(value)) {
      for (const Word& word : breaker.words(column.text(value))) {
        const Code code = words_.intern(word.text);
        if (code >= holders_.size()) holders_.resize(code + 1);
        if (holders_[code].empty() || holders_[code].back() != value)
          holders_[code].push_back(value);
        sequence_.push_back(code);
      }
    }
    starts_.push_back(static_cast<std::uint32_t>(sequence_.size()));
    bytes += column.text(value).size();
    if (bytes < bytes_between_checks) continue;
    if (is_turn_over()) return false;
    bytes = 0;
  }
  return true;
}

bool is_within_one_typo(std::string_view left, std::string_view right) {
  while (!left.empty() && first_character(left) == first_character(right)) {
    const std::size_t length = character_length(left);
    left.remove_prefix(length);
    right.remove_prefix(length);
  }
  const std::string_view a = first_character(left);
  const std::string_view b = first_character(right);
  const std::string_view after_a = left.substr(a.size());
  const std::string_view after_b = right.substr(b.size());
  if (after_a == after_b || after_a == right || left == after_b) return true;
  return after_a.starts_with(b) && after_b.starts_with(a) &&
         after_a.substr(b.size()) == after_b.substr(a.size());
}

}  // namespace crosstally::local
