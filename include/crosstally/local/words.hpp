#pragma once

#include <functional>

#include "crosstally/local/column.hpp"

namespace crosstally::local {

// Asked now and then during long work, which then stops where it can go on later.
using IsTurnOver = std::function<bool()>;

struct Word {
  std::string text;         // without case or accents
  std::uint32_t start = 0;  // in UTF-16 units
  std::uint32_t end = 0;
};

// Breaks text into Unicode words. The platform's breaker is slow, so it sees only the stretches
// between blanks that are more than ASCII letters and digits, and each of them once.
class WordBreaker {
 public:
  using Platform = std::function<std::vector<Word>(std::string_view)>;

  explicit WordBreaker(Platform platform) : platform_(std::move(platform)) {}
  std::vector<Word> words(std::string_view text);

 private:
  const std::vector<Word>& ask_platform(std::string_view stretch);

  Platform platform_;
  Dictionary asked_;
  std::vector<std::vector<Word>> answers_;
};

// The words of a column's values, and the values that hold each word.
class WordIndex {
 public:
  // Takes in the values that the column has gained. False if the turn was over first.
  bool catch_up(const Column& column, WordBreaker& breaker, const IsTurnOver& is_turn_over);

  const Dictionary& words() const { return words_; }
  std::span<const Code> words_of(Code value) const {
    return std::span(sequence_).subspan(starts_[value], starts_[value + 1] - starts_[value]);
  }
  const std::vector<Code>& values_with(Code word) const { return holders_[word]; }

 private:
  Dictionary words_;
  std::vector<Code> sequence_;
  std::vector<std::uint32_t> starts_ = {0, 0};
  std::vector<std::vector<Code>> holders_;
};

// Whether one added, dropped, changed or swapped character at most tells the two apart.
bool is_within_one_typo(std::string_view left, std::string_view right);

}  // namespace crosstally::local
