// What the fuzz targets share. An input is lines of text, most of them JSON: see seeds.mjs.
#pragma once

#include <span>

#include "../engine/support/plan_text.hpp"
#include "crosstally/base/json.hpp"
#include "crosstally/base/text.hpp"
#include "crosstally/local/importer.hpp"
#include "crosstally/local/index.hpp"

namespace crosstally::fuzz {

using Lines = std::span<const std::string>;

// Ends the run as a finding. Exceptions do too, as they would kill the WebAssembly module.
void require(bool holds, std::string_view promise);

// Prints an outcome if CROSSTALLY_FUZZ_SHOW is set, to see how far an input gets.
void show(std::string_view outcome);

// Null unless the line is JSON within the limits.
Json json_or_null(std::string_view line);

// One change to the JSON of one line. False if the chosen line is not JSON.
bool mutate_json(Strings& lines, unsigned seed);

// A local index, which takes each stretch between blanks for one word.
struct LocalIndex {
  explicit LocalIndex(local::Domain domain) : catalog(std::move(domain)) {}

  Result<std::string> load(std::string_view options, std::string_view text, std::size_t piece_size);
  // The probes are those of web/types/plan.ts.
  Result<std::string> answer(const Json& probes);

  local::Catalog catalog;
  local::Index index{
      catalog, [](std::string_view text) { return std::vector{local::Word{std::string(text)}}; }};
  local::Importer importer{catalog, index};
};

void fuzz_replies(std::string_view kind, Lines lines);
void fuzz_cursor(Lines lines);
void fuzz_request(Lines lines);
void fuzz_config(Lines lines);
void fuzz_file(Lines lines);
void fuzz_events(Lines lines);
void fuzz_writer(Lines lines);

}  // namespace crosstally::fuzz
