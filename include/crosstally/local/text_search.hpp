#pragma once

#include "crosstally/base/json_text.hpp"
#include "crosstally/local/index.hpp"

namespace crosstally::local {

// The records that hold every part of a text, each in any searched field, scored by BM25.
// Those are the fields that the terms name, or else the text fields, or else the keywords.
class TextSearch {
 public:
  // `terms` is a plan's list of `{ match, text, fields }`, in which all have the same fields.
  static Result<TextSearch> run(Index& index, Value terms);
  // Does the long part of a first search ahead of it. False if the turn was over first.
  static bool index_words(Index& index, Value terms, const IsTurnOver& is_turn_over);

  const RowSet& matches() const { return matches_; }
  double score(Row row) const { return scores_[row]; }

  // `{ field: [{ text, ranges }] }`
  void write_highlights(Row row, JsonText& out) const;

 private:
  enum class Match : std::uint8_t { exact, prefix, fuzzy };

  // Words that must follow one another. Only a single word is ever matched loosely.
  struct Clause {
    Strings words;
    Match match = Match::exact;
  };

  // A clause in the word codes of one field.
  struct WordPattern {
    Code typed = no_value;       // the first word
    std::vector<bool> is_loose;  // by word: it may stand for the first. Empty if none may
    std::vector<Code> rest;

    float weight_of(Code word) const;
    float weight_at(std::span<const Code> words, std::size_t at) const;
  };

  struct SearchedField {
    std::string name;
    const Column* column;
    const WordIndex* words;
    std::vector<WordPattern> patterns;
    std::vector<std::uint32_t> lengths;  // in words, by cell
    double records = 0;                  // that have the field
    double average_length = 0;
  };

  explicit TextSearch(Index& index) : index_(&index) {}

  std::vector<Clause> read_clauses(Value terms);
  void add_field(const std::string& name, const std::vector<Row>& live);
  static WordPattern pattern_for(const Clause& clause, const Dictionary& words);
  static std::vector<float> frequencies_of(const SearchedField& field);
  void add_scores(const SearchedField& field, RowSet& found);

  Index* index_;
  std::vector<SearchedField> fields_;
  RowSet matches_;
  std::vector<double> scores_;
};

}  // namespace crosstally::local
