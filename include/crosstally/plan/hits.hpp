#pragma once

#include <memory>
#include <vector>

#include "crosstally/base/json.hpp"
#include "crosstally/filter/filter.hpp"
#include "crosstally/network/schema.hpp"
#include "crosstally/reply/document.hpp"

// The part of a plan that asks for records, and its answer.
namespace crosstally {

inline constexpr std::string_view score_field = "_score";

enum class Match : std::uint8_t { word, phrase, prefix, fuzzy };

// What an `Op::text` leaf holds.
struct TextTerm {
  Match match;
  std::string_view text;
};

Filter text_leaf(std::string_view field, const TextTerm& term);
TextTerm text_term(const Filter& text);
// Whether a leaf that came from outside is one that `text_leaf` could have made.
bool is_text_leaf(const Filter& text);
// As a plan names it.
std::string_view match_name(Match match);

// A list sorts by its lowest value, or descending by its highest. No value goes last.
struct SortKey {
  Field field;
  bool descending = false;

  bool is_score() const { return field.name == score_field; }
};

struct HitsSpec {
  std::vector<SortKey> sort;  // ties go by id
  bool reverse = false;       // turns the whole order round
  Json after;                 // the mark of a hit, or null
  std::size_t offset = 0;
  std::size_t limit = 0;
  std::vector<Field> fields;
  bool highlight = false;
  bool paths = false;
  // A request in the kind's own format, in place of all the above. Hits then stay as they came.
  Json native;
};

// The form in which it leaves the module.
Json to_json(const HitsSpec& spec);

// Where a hit stands in its node's order.
struct Place {
  std::string_view id;
  Value score;
  // For each sort key a string, a number (milliseconds for a date) or null. Booleans are text.
  Json sort = Json::array();
};

// A node's hits. Few of them reach a page, so they stay in the reply until they are asked for.
class Hits {
 public:
  Hits() = default;
  Hits(const Hits&) = delete;
  Hits& operator=(const Hits&) = delete;
  virtual ~Hits() = default;

  virtual Place place(std::size_t row, const HitsSpec& spec) const = 0;
  // What the kind needs to resume after this hit. Null if it must count its way there.
  virtual Json mark(std::size_t row, const HitsSpec& spec) const = 0;
  // `{fields, highlights, paths}`, each by the node's canonical field names.
  virtual Json content(std::size_t row, const HitsSpec& spec) const = 0;

  std::string body;
  Document document;  // points into `body`
  std::vector<Value> rows;
  std::optional<double> max_score;
  std::optional<bool> has_more;  // unset when the number of rows tells
};

}  // namespace crosstally
