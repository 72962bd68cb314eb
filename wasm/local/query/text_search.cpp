#include "crosstally/local/text_search.hpp"

#include <cmath>

#include "crosstally/local/limits.hpp"

namespace crosstally::local {
namespace {

// Lucene's parameters of BM25.
constexpr double saturation = 1.2;
constexpr double length_weight = 0.75;
// A word that was completed or corrected counts for less than the word as typed.
constexpr float loose_weight = 0.25;
// Nearly every shorter word is one typo away from many others.
constexpr std::ptrdiff_t shortest_fuzzy_word = 3;

using Ranges = std::vector<std::pair<std::uint32_t, std::uint32_t>>;

Strings fields_to_search(const Catalog& catalog, Value chosen) {
  Strings names;
  for (const Value name : chosen) names.emplace_back(name.text());
  sort_unique(names);
  for (const FieldType type : {FieldType::text, FieldType::keyword}) {
    if (!names.empty()) break;
    for (const auto& [name, field] : catalog.fields()) {
      if (field.type == type) names.push_back(name);
    }
  }
  // Numbers and dates are not held as text.
  std::erase_if(names, [&](const std::string& name) {
    const Field* field = catalog.find(name);
    return field == nullptr || field->is_numeric();
  });
  return names;
}

void write_ranges(Ranges ranges, JsonText& out) {
  std::ranges::sort(ranges);
  out.open('[');
  for (std::size_t i = 0; i < ranges.size();) {
    auto [start, end] = ranges[i];
    for (++i; i < ranges.size() && ranges[i].first < end; ++i)
      end = std::max(end, ranges[i].second);
    out.open('[').count(start).count(end).close(']');
  }
  out.close(']');
}

}  // namespace

float TextSearch::WordPattern::weight_of(Code word) const {
  if (word == typed) return 1;
  return word < is_loose.size() && is_loose[word] ? loose_weight : 0;
}

float TextSearch::WordPattern::weight_at(std::span<const Code> words, std::size_t at) const {
  const float weight = weight_of(words[at]);
  if (rest.empty()) return weight;
  if (weight == 0 || words.size() - at <= rest.size()) return 0;
  return std::ranges::equal(rest, words.subspan(at + 1, rest.size())) ? weight : 0;
}

std::vector<TextSearch::Clause> TextSearch::read_clauses(Value terms) {
  std::vector<Clause> clauses;
  for (const Value term : terms) {
    const std::string_view match = term["match"].text();
    const std::size_t before = clauses.size();
    for (Word& word : index_->breaker().words(term["text"].text())) {
      const auto letters =
          std::ssize(word.text) - std::ranges::count_if(word.text, is_continuation);
      if (match != "phrase" || clauses.size() == before) clauses.emplace_back();
      if (match == "fuzzy" && letters >= shortest_fuzzy_word) clauses.back().match = Match::fuzzy;
      clauses.back().words.push_back(std::move(word.text));
    }
    if (match == "prefix" && clauses.size() > before) clauses.back().match = Match::prefix;
  }
  return clauses;
}

TextSearch::WordPattern TextSearch::pattern_for(const Clause& clause, const Dictionary& words) {
  const std::string& typed = clause.words[0];
  WordPattern pattern{.typed = words.find(typed)};
  if (clause.match != Match::exact) pattern.is_loose.resize(words.end());
  for (Code word = 1; word < pattern.is_loose.size(); ++word) {
    pattern.is_loose[word] = clause.match == Match::prefix ? words[word].starts_with(typed)
                                                           : is_within_one_typo(words[word], typed);
  }
  for (const std::string& next : std::span(clause.words).subspan(1))
    pattern.rest.push_back(words.find(next));
  return pattern;
}

// Lengths are taken from the live records, so that scores do not depend on the index's history.
void TextSearch::add_field(const std::string& name, const std::vector<Row>& live) {
  const Column& column = index_->view(name).column;
  SearchedField field{.name = name, .column = &column, .words = &index_->words(name)};
  field.lengths.resize(column.end());
  for (Code value = 1; value < column.end(); ++value)
    field.lengths[value] = static_cast<std::uint32_t>(field.words->words_of(value).size());
  for (const Code list : column.lists())
    column.each_value(list, [&](Code value) { field.lengths[list] += field.lengths[value]; });
  double total = 0;
  for (const Row row : live) {
    const std::uint32_t length = field.lengths[column.at(row)];
    total += length;
    field.records += length > 0 ? 1 : 0;
  }
  if (total == 0) return;
  field.average_length = total / field.records;
  fields_.push_back(std::move(field));
}

// How often each cell holds the field's latest pattern. Empty if none holds even its first word.
std::vector<float> TextSearch::frequencies_of(const SearchedField& field) {
  const WordPattern& pattern = field.patterns.back();
  const Column& column = *field.column;
  std::vector<std::uint8_t> may_hold;
  const auto mark_holders = [&](Code word) {
    may_hold.resize(column.end());
    for (const Code value : field.words->values_with(word)) may_hold[value] = 1;
  };
  if (pattern.typed != no_value) mark_holders(pattern.typed);
  for (Code word = 1; word < pattern.is_loose.size(); ++word) {
    if (pattern.is_loose[word]) mark_holders(word);
  }
  if (may_hold.empty()) return {};

  std::vector<float> frequencies(column.end());
  for (Code value = 1; value < column.end(); ++value) {
    if (may_hold[value] == 0) continue;
    const std::span<const Code> words = field.words->words_of(value);
    float frequency = 0;
    for (std::size_t at = 0; at < words.size(); ++at) frequency += pattern.weight_at(words, at);
    frequencies[value] = frequency;
  }
  for (const Code list : column.lists()) {
    column.each_value(list, [&](Code value) { frequencies[list] += frequencies[value]; });
  }
  return frequencies;
}

// Scores the field's latest pattern.
void TextSearch::add_scores(const SearchedField& field, RowSet& found) {
  const std::vector<float> frequencies = frequencies_of(field);
  if (frequencies.empty()) return;
  const Column& column = *field.column;
  std::vector<std::uint8_t> marks(column.end());
  std::ranges::transform(frequencies, marks.begin(), [](float frequency) { return frequency > 0; });

  RowSet holders = RowSet::where(column, marks);
  holders.keep(index_->records().live());
  found.add(holders);
  const auto holding = static_cast<double>(holders.count());
  const double rarity = std::log(1 + (field.records - holding + 0.5) / (holding + 0.5)) *
                        static_cast<double>(1 + field.patterns.back().rest.size());
  for (const Row row : holders.list()) {
    const Code cell = column.at(row);
    const double frequency = frequencies[cell];
    const double length =
        1 - length_weight + length_weight * field.lengths[cell] / field.average_length;
    scores_[row] += rarity * frequency * (saturation + 1) / (frequency + saturation * length);
  }
}

bool TextSearch::index_words(Index& index, Value terms, const IsTurnOver& is_turn_over) {
  return std::ranges::all_of(
      fields_to_search(index.catalog(), terms.first()["fields"]),
      [&](const std::string& name) { return index.index_words(name, is_turn_over); });
}

Result<TextSearch> TextSearch::run(Index& index, Value terms) {
  TextSearch search(index);
  const std::vector<Clause> clauses = search.read_clauses(terms);
  std::size_t word_count = 0;
  for (const Clause& clause : clauses) word_count += clause.words.size();
  if (word_count > most::search_words) {
    return Problem{reason::too_large, concat({"The text passes the limit of ",
                                              format_count(most::search_words), " words."})};
  }

  const std::vector<Row> live = index.records().live().list();
  for (const std::string& name : fields_to_search(index.catalog(), terms.first()["fields"]))
    search.add_field(name, live);

  search.scores_.resize(index.rows());
  search.matches_ = clauses.empty() ? RowSet(index.rows()) : index.records().live();
  for (const Clause& clause : clauses) {
    RowSet found(index.rows());
    for (SearchedField& field : search.fields_) {
      field.patterns.push_back(pattern_for(clause, field.words->words()));
      search.add_scores(field, found);
    }
    search.matches_.keep(found);
  }
  return search;
}

void TextSearch::write_highlights(Row row, JsonText& out) const {
  out.open('{');
  for (const SearchedField& field : fields_) {
    bool is_named = false;
    field.column->each_value(field.column->at(row), [&](Code value) {
      const std::span<const Code> codes = field.words->words_of(value);
      std::vector<Word> words;
      Ranges ranges;
      for (const WordPattern& pattern : field.patterns) {
        for (std::size_t at = 0; at < codes.size(); ++at) {
          if (pattern.weight_at(codes, at) == 0) continue;
          if (words.empty()) words = index_->breaker().words(field.column->text(value));
          ranges.emplace_back(words[at].start, words[at + pattern.rest.size()].end);
        }
      }
      if (ranges.empty()) return;
      if (!std::exchange(is_named, true)) out.name(field.name).open('[');
      out.open('{').name("text").string(field.column->text(value));
      write_ranges(std::move(ranges), out.name("ranges"));
      out.close('}');
    });
    if (is_named) out.close(']');
  }
  out.close('}');
}

}  // namespace crosstally::local
