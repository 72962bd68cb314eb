#pragma once

#include "crosstally/local/draft.hpp"

namespace crosstally::local {

// Reads JavaScript objects as web/local/tape.ts hands them over: a word for each value, and beside
// the words a JSON list of the names and values that have not crossed before. Going through JSON
// text alone would take three times as long.
class TapeReader {
 public:
  // A word is a number, then a bit that says "in a list", then three bits for one of these.
  enum Kind : std::uint8_t {
    known_value,   // the number is of a kept value
    kept_value,    // the next of the list, for the numbered member; it gets the next number
    single_value,  // the same, but it will not be named again
    new_member,    // the next of the list is its name, and the number is of its parent
    end_of_record,
  };

  explicit TapeReader(Draft& draft) : draft_(draft), members_{&draft.root()} {}

  MaybeProblem read(std::span<const std::uint32_t> words, std::string_view fresh_json);

 private:
  Draft& draft_;
  std::vector<Draft::Member*> members_;
  std::vector<Draft::Entry> kept_;
};

}  // namespace crosstally::local
