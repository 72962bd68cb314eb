#include "crosstally/local/load_options.hpp"

#include "crosstally/local/limits.hpp"

namespace crosstally::local {
namespace {

using Words = std::initializer_list<std::string_view>;

std::string read_word(const Input& input, Words allowed) {
  const std::string word = input ? input.text() : "";
  if (input && !is_among(word, allowed)) {
    Strings quoted;
    for (const std::string_view choice : allowed) quoted.push_back(quote(choice));
    input.reject(concat({"must be ", join(quoted, " or "), "."}));
  }
  return word;
}

// Text, or empty for `false`.
std::optional<std::string> read_mark(const Input& input) {
  if (!input) return {};
  if (input.json() == false) return "";
  if (!input.json().is_string()) input.expected("a string, or false");
  return input.text();
}

Strings read_codes(const Input& list) {
  Strings codes;
  for (const Input& code : list.items()) codes.push_back(code.scalar());
  return codes;
}

void check_cell_marks(const Input& input) {
  const Input delimiter = input["delimiter"];
  const std::string between = delimiter ? delimiter.text() : "";
  const std::string around = read_mark(input["quote"]).value_or("");
  if (between.find_first_of("\r\n\"") != std::string::npos || between == "\\t") {
    delimiter.reject(R"(cannot separate cells. A tab is written "\t", with one backslash.)");
  }
  if (around.size() > 1 || (!around.empty() && (around == between || around[0] <= ' '))) {
    input["quote"].reject("must be one character other than the delimiter, or false.");
  }
}

}  // namespace

LoadOptions read_load_options(const Input& input) {
  LoadOptions options;
  options.entity = input["entity"].text_or("");
  const std::string format =
      read_word(input["format"], {"csv", "tsv", "json", "jsonl", "xlsx", "parquet"});
  if (input["encoding"]) input["encoding"].text();
  if (input["sheet"].json().is_string()) {
    input["sheet"].text();
  } else {
    input["sheet"].whole_or(1, 1, most::rows);
  }
  check_cell_marks(input);

  options.header_row = input["headerRow"].whole_or(0, 1, most::rows);
  if (input["skipRows"]) {
    std::vector<std::size_t>& rows = options.skipped_rows.emplace();
    for (const Input& row : input["skipRows"].items()) {
      if (!row) row.expected("the number of a row");
      rows.push_back(row.whole_or(0, 1, most::rows));
    }
    std::ranges::sort(rows);
  }
  options.comment = read_mark(input["comment"]);
  if (input["records"]) options.records = input["records"].text();

  const std::string decimal = read_word(input["decimal"], {".", ","});
  if (!decimal.empty()) options.decimal_comma = decimal == ",";
  const std::string order = read_word(input["dateOrder"], {"month-first", "day-first"});
  if (!order.empty()) options.day_first = order == "day-first";
  if (const Input missing = input["missing"]; missing.json().is_object()) {
    for (const auto& [name, codes] : missing.members())
      options.missing_by_field[name] = read_codes(codes);
  } else {
    options.missing = read_codes(missing);
  }
  for (const auto& [name, separator] : input["split"].members())
    options.separators[name] = separator.text();

  if (!format.empty()) check_options_apply(input, format);
  return options;
}

void check_options_apply(const Input& input, std::string_view format) {
  const auto only_for = [&](Words formats, Words names) {
    for (const std::string_view name : names) {
      if (!input.holds(name) || is_among(format, formats)) continue;
      input[name].reject(
          concat({"is for ", join({formats.begin(), formats.end()}, ", "), " files, but this is ",
                  format.empty() ? "a list of objects" : format, "."}));
    }
  };
  only_for({"csv", "tsv", "json", "jsonl"}, {"encoding"});
  only_for({"csv", "tsv", "xlsx"}, {"headerRow", "skipRows", "comment"});
  only_for({"csv", "tsv"}, {"delimiter", "quote"});
  only_for({"json", "jsonl"}, {"records"});
  only_for({"xlsx"}, {"sheet"});
}

}  // namespace crosstally::local
