// The SQON that is written for Arranger, around the ways in which it misreads the plain form.
#include "crosstally/kinds/arranger/notes.hpp"
#include "crosstally/kinds/arranger/regexps.hpp"
#include "crosstally/kinds/arranger/sqon_writer.hpp"
#include "helpers.hpp"

namespace crosstally::testing {
namespace {

Schema biobank() {
  Schema schema;
  for (const auto& [name, type] : std::initializer_list<std::pair<const char*, const char*>>{
           {"sex", "keyword"},
           {"note", "text"},
           {"age", "integer"},
           {"weight", "double"},
           {"seen", "date"},
           {"samples_count", "integer"},
           {"samples", "nested"},
           {"samples.type", "keyword"},
           {"samples.mass", "integer"},
           {"samples.slides", "nested"},
           {"samples.slides.stain", "keyword"}}) {
    schema.declare(name, type);
  }
  return schema;
}

// As in `and@samples(samples.type in ["DNA"])`.
std::string sqon_outline(const Json& sqon) {
  const std::string op = sqon["op"];
  const Json& content = sqon["content"];
  if (content.is_object()) {
    const std::string field =
        content.contains("fieldName") ? content["fieldName"] : content["fieldNames"][0];
    return concat({field, " ", op, " ", dump(content["value"])});
  }
  Strings parts;
  for (const Json& part : content) parts.push_back(sqon_outline(part));
  const std::string pivot = sqon.value("pivot", "");
  return concat({op, pivot.empty() ? "" : "@", pivot, "(", join(parts, ", "), ")"});
}

std::string as_sqon(const Filter& filter, const Schema& schema = biobank()) {
  auto sqon = arranger::write_sqon(filter, schema);
  if (!sqon) return std::string(sqon.error().code);
  return sqon->is_null() ? "null" : sqon_outline(*sqon);
}

Filter one_of(std::string_view field, Strings values) {
  return leaf(Op::terms, field, std::move(values));
}

Filter within(std::string_view field, std::optional<Bound> lower, std::optional<Bound> upper) {
  Filter range = leaf(Op::range, field);
  range.lower = std::move(lower);
  range.upper = std::move(upper);
  return range;
}

Filter on_a_child(std::string_view path, std::vector<Filter> clauses) {
  return {.op = Op::same_child, .field = std::string(path), .children = std::move(clauses)};
}

}  // namespace

TEST_CASE("SQON has a group at its root, and is null for everything") {
  CHECK(as_sqon(everything()) == "null");
  CHECK(as_sqon(one_of("sex", {"F", "M"})) == R"(and(sex in ["F","M"]))");
  CHECK(as_sqon(leaf(Op::missing, "sex")) == R"(and(sex in ["__missing__"]))");
}

TEST_CASE("SQON keeps two negations apart") {
  const Filter twice{.op = Op::none_of, .children = {negate(one_of("sex", {"F"}))}};
  CHECK(as_sqon(twice) == R"(and(not(and(not(sex in ["F"])))))");
}

TEST_CASE("SQON sends a value that looks special as an expression with one star") {
  for (const std::string value : {"a*b*", "set_id:1", "__missing__"}) {
    auto sqon = arranger::write_sqon(one_of("sex", {"F", value}), biobank());
    const Json& choices = (*sqon)["content"][0]["content"];
    CHECK(dump(choices[0]["content"]["value"]) == R"(["F"])");
    const std::string regexp = choices[1]["content"]["value"][0];
    CHECK(std::ranges::count(regexp, '*') == 1);
    CHECK_FALSE((has(regexp, "set_id:") || has(regexp, missing_key)));
  }
  CHECK(as_sqon(leaf(Op::pattern, "sex", {"F.*"})) == R"(and(sex in ["F\\..{0,}(*){0}"]))");
}

TEST_CASE("SQON looks for a glob in a keyword by an expression too") {
  CHECK(as_sqon(leaf(Op::glob, "sex", {"f?*"})) ==
        R"(and(or(sex filter "f?*", sex in ["[fF]..{0,}(*){0}"])))");
  CHECK(as_sqon(leaf(Op::glob, "note", {"f*"})) == R"(and(note filter "f*"))");
}

TEST_CASE("SQON for a normalized field splits long lists within the limit of an expression") {
  Schema schema = biobank();
  arranger::edit_notes(*schema.find_to_amend("sex")).spelling = arranger::Spelling::normalized;
  Strings values;
  for (std::size_t i = 0; i < 200; ++i) values.push_back("Value" + format_count(i));
  auto sqon = arranger::write_sqon(one_of("sex", values), schema);
  std::string all;
  for (const Json& choice : (*sqon)["content"][0]["content"]) {
    const std::string regexp = choice["content"]["value"][0];
    CHECK(regexp.size() < arranger::longest_regexp);
    all += regexp;
  }
  for (const std::string& value : values) CHECK(has(all, value + "()"));
}

TEST_CASE("SQON holds both ends of a range on one value") {
  CHECK(as_sqon(within("age", number_bound(1, true), number_bound(9, true))) ==
        "and(age between [1,9])");
  CHECK(as_sqon(within("weight", number_bound(1, true), number_bound(2, false))) ==
        "and(weight between [1,1.9999999999999998])");
  CHECK(as_sqon(within("age", {}, number_bound(9, false))) == "and(age lt 9)");
}

TEST_CASE("SQON writes dates in the format that the node has named") {
  const Filter range = within("seen", number_bound(1, true), number_bound(3 * day_ms - 1, true));
  CHECK(as_sqon(range) ==
        R"(and(seen between ["1970-01-01T00:00:00.001Z","1970-01-03T23:59:59.999Z"]))");
  Schema schema = biobank();
  arranger::edit_notes(*schema.find_to_amend("seen")).date_pattern = "yyyyMMdd";
  CHECK(as_sqon(range, schema) == R"(and(seen between ["19700102","19700103"]))");
}

TEST_CASE("SQON never narrows a nested facet to the children that match") {
  CHECK(as_sqon(one_of("samples.type", {"DNA"})) == R"(and(and@samples(samples.type in ["DNA"])))");
  CHECK(as_sqon(one_of("samples_count", {"2"})) == R"(and(or(and(samples_count in ["2"]))))");
  const Filter has_no_value =
      negate(on_a_child("samples", {negate(leaf(Op::missing, "samples.type"))}));
  CHECK(as_sqon(has_no_value) == R"(and(not(and@samples(samples.type not-in ["__missing__"]))))");
}

TEST_CASE("SQON holds clauses to one child, and to one of its children") {
  const Filter dna = one_of("samples.type", {"DNA"});
  const Filter blue = one_of("samples.slides.stain", {"blue"});
  const Filter red = one_of("samples.slides.stain", {"red"});
  CHECK(as_sqon(on_a_child("samples", {dna, negate(one_of("samples.mass", {"1"}))})) ==
        R"(and(and@samples(samples.type in ["DNA"], samples.mass not-in ["1"])))");
  CHECK(as_sqon(on_a_child("samples", {dna, on_a_child("samples.slides", {blue, negate(red)})})) ==
        R"(and(and@samples(samples.type in ["DNA"], samples.slides.stain in ["blue"], )"
        R"(samples.slides.stain not-in ["red"], samples.slides.stain not-in [])))");
  CHECK(as_sqon(on_a_child("samples", {})) == "and(and@samples(samples.mass not-in []))");

  const Filter heavy = within("samples.mass", number_bound(5, true), {});
  CHECK(as_sqon(on_a_child("samples", {dna, negate(heavy)})) == "unsupported");
  CHECK(as_sqon(on_a_child("samples", {dna, negate(blue)})) == "unsupported");
  CHECK(as_sqon(on_a_child("samples", {blue, red})) == "unsupported");
}

TEST_CASE("SQON refuses another kind's native query") {
  CHECK(as_sqon(leaf(Op::native, "couchbase", {"{}"})) == "unsupported");
}

}  // namespace crosstally::testing
