// The caller's text: its parts, and the fields in which one node looks for them.
#include "crosstally/base/limits.hpp"
#include "crosstally/plan/hits.hpp"
#include "crosstally/search/request.hpp"

namespace crosstally {
namespace {

constexpr std::string_view blanks = " \t\r\n";

bool is_searchable(std::string_view text) {
  return std::any_of(text.begin(), text.end(),
                     [](char c) { return is_letter(c) || is_digit(c) || !is_ascii(c); });
}

// An unclosed phrase, as while it is being typed, runs to the end.
TextTerm take_term(std::string_view& rest) {
  const bool is_phrase = rest.starts_with('"');
  if (is_phrase) rest.remove_prefix(1);
  std::string_view text = rest.substr(0, rest.find_first_of(is_phrase ? "\"" : " \t\r\n\""));
  rest.remove_prefix(std::min(rest.size(), text.size() + (is_phrase ? 1 : 0)));
  if (is_phrase)
    return {text.find_first_of(blanks) < text.size() ? Match::phrase : Match::word, text};
  const Match match = text.ends_with('*')   ? Match::prefix
                      : text.ends_with('~') ? Match::fuzzy
                                            : Match::word;
  return {match, text.substr(0, text.find_last_not_of("*~") + 1)};
}

Filter term_in(const Field& field, const TextTerm& term, Source& source) {
  // A node that chooses its own text fields can break any keyword into words.
  if (source.node().can.own_text_fields && field.type == FieldType::keyword)
    return text_leaf(field.name, term);
  if (field.is_searched_by_words()) return text_leaf(field.name, term);
  if (field.type != FieldType::keyword || term.match == Match::fuzzy) {
    source.fail({reason::unsupported,
                 concat({"The node cannot look for ", quote(term.text), " in ", quote(field.name),
                         ": textFields takes text, and keywords unless the match is fuzzy."})});
  }
  return leaf(Op::glob, field.name, {concat({"*", escape_glob(term.text), "*"})});
}

}  // namespace

std::vector<Filter> read_text(const Input& text) {
  std::string given = text.text_or("");
  // Phones and word processors type these for a quotation mark.
  for (const std::string_view mark : {"\u201C", "\u201D", "\u201E", "\u00AB", "\u00BB"})
    given = replace_all(given, mark, "\"");
  std::vector<Filter> terms;
  for (std::string_view rest = given; !rest.empty() && terms.size() <= limits::text_terms;) {
    rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(blanks)));
    const TextTerm term = take_term(rest);
    if (is_searchable(term.text)) terms.push_back(text_leaf("", term));
  }
  if (terms.size() > limits::text_terms || given.size() > limits::text_bytes) {
    text.reject(concat({"is longer than the limit of ", format_count(limits::text_terms),
                        " words or ", format_count(limits::text_bytes), " bytes."}));
  }
  return terms;
}

void require_text(const std::vector<Filter>& text, Source& source) {
  if (text.empty()) return;
  const NodeConfig& node = source.node();
  if (!node.can.text) return source.fail({reason::unsupported, "The node has no text search."});
  const bool is_chosen = !node.text_fields.empty();
  if (node.can.own_text_fields && !(is_chosen && node.can.external))
    return source.require(combine(Op::all_of, text));

  const Vocabulary& vocabulary = source.vocabulary();
  std::vector<Filter> terms(text.size(), nothing());
  for (const std::string& name : is_chosen ? node.text_fields : vocabulary.names()) {
    const Field* field = vocabulary.find(name).field;
    if (!field) {
      return source.fail({reason::unsupported, concat({"The node's textFields names ", quote(name),
                                                       ", which is not one of its fields."})});
    }
    if (!is_chosen && !field->is_searched_by_words()) continue;
    for (std::size_t i = 0; i < text.size(); ++i) {
      terms[i].children.push_back(term_in(*field, text_term(text[i]), source));
    }
  }
  if (terms[0].is_nothing()) {
    return source.fail({reason::unsupported,
                        "The node has no text field: name keywords to search under textFields."});
  }
  source.require(combine(Op::all_of, std::move(terms)));
}

}  // namespace crosstally
