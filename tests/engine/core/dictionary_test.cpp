#include "crosstally/filter/loose.hpp"
#include "translate_fixture.hpp"

namespace crosstally::testing {
namespace {

constexpr std::string_view clinical_dictionary = R"({"dictionary":{
  "sex":{"type":"keyword","values":["Female","Male"],"missing":["n/a"]},
  "age":{"type":"number","unit":"year","missing":[999]},
  "band":{"type":"keyword","source":"age","bands":[{"key":"Child","to":4},{"key":"Older","from":4}]}
}})";

std::string dictionary_error(std::string_view dictionary, std::string_view node = "{}") {
  Json options = arranger_network(1);
  options["network"]["dictionary"] = json(dictionary);
  node_of(options, 0).update(json(node));
  return config_error(options);
}

// As a server reads a range, with its bounds rounded to what it stores.
bool selects_number(const Filter& local, double stored, Storage storage) {
  if (local.is_nothing()) return false;
  const auto held = [&](double number) {
    return storage == Storage::float32 ? static_cast<float>(number) : number;
  };
  const auto passes = [&](const std::optional<Bound>& bound, double inward) {
    if (!bound) return true;
    const double gap = (held(stored) - held(bound->number.value_or(0))) * inward;
    return gap > 0 || (gap == 0 && bound->inclusive);
  };
  return passes(local.lower, 1) && passes(local.upper, -1);
}

}  // namespace

TEST_CASE("A converted bound leaves each value on the side of its converted value") {
  std::mt19937 random(7);
  for (const char* type : {"integer", "float", "double"}) {
    for (const Conversion conversion :
         {Conversion{0.1, 1, 0}, Conversion{-1.0 / 3, 1, 7}, Conversion{5.0 / 9, 1, -160.0 / 9},
          Conversion{-2.54, 1, 0}}) {
      Json settings = json_object("fields", json_object("n", type));
      settings["fieldMap"]["x"] = {
          {"field", "n"}, {"scale", conversion.scale}, {"offset", conversion.offset}};
      const TranslatedNode node(dump(settings));
      const NodeField target = node.vocabulary().find("x");
      const double tenths = target.field->is_integral() ? 1 : 10;
      for (int round = 0; round < 20; ++round) {
        const double middle = round == 0 ? 0 : static_cast<double>(random() % 2001) - 1000;
        const Bound bound = number_bound(conversion.apply(middle / tenths), round % 2 == 0);
        for (const double inward : {1.0, -1.0}) {
          Filter clause = leaf(Op::range, "x");
          (inward > 0 ? clause.lower : clause.upper) = bound;
          const Filter local = localize_leaf(clause, target)->value_or(everything());
          for (const double step : {-1, 0, 1}) {
            const double stored = (middle + step) / tenths;
            const double gap = (conversion.apply(stored) - bound.number.value_or(0)) * inward;
            INFO(type << " " << stored << " in " << filter_text(local));
            CHECK(selects_number(local, stored, target.field->storage) ==
                  (gap > 0 || (gap == 0 && bound.inclusive)));
          }
        }
      }
    }
  }
}

TEST_CASE("Units convert without rounding where the result is whole") {
  const auto convert = [](double number, std::string_view from, std::string_view to) {
    return conversion_between(from, to).value_or(Conversion{0}).apply(number);
  };
  CHECK(convert(1461, "Days", "year") == 4);
  CHECK(convert(780, "month", "years") == 65);
  CHECK(convert(6, "feet", "inches") == 72);
  CHECK(convert(175, "cm", "meter") == 1.75);
  CHECK(convert(3, "pack-year", "pack-year") == 3);
  CHECK_FALSE(conversion_between("kg", "year"));
}

TEST_CASE("Ranges and bands are converted, and keep clear of the codes for no value") {
  TranslatedNode node(
      R"({"fields":{"days":"integer"},"fieldMap":{"age":{"field":"days","unit":"day"}}})",
      clinical_dictionary);
  CHECK(node.read(sqon_clause("gte", "age", 4)) == "days[1461,)");
  CHECK(node.read(sqon_clause("lt", "age", 4)) == "or(days(,998] days[1000,1460])");
  CHECK(node.read(sqon_clause("in", "age", json("[4,5]"))) == "days:1461");
  CHECK(node.read(sqon_clause("in", "band", "older")) == "days[1461,)");

  TranslatedNode infants(R"({"fields":{"days":"integer"},"valueMap":{"age":{"999":999}},
    "fieldMap":{"age":{"field":"days","unit":"day"}}})",
                         clinical_dictionary);
  CHECK(infants.read(sqon_clause("in", "band", "Child")) == "days(,1460]");
}

TEST_CASE("A value selects every spelling that maps to it, and no other") {
  TranslatedNode node(R"({"fields":{"sex":"keyword"},"valueMap":{"sex":{"F":"female","?":null}}})",
                      clinical_dictionary);
  CHECK(node.read(sqon_clause("in", "sex", json(R"(["FEMALE","Other"])"))) ==
        "or(sex~F|Female sex:Other)");
  CHECK(node.read(sqon_clause("in", "sex", json(R"(["f","N/A","?"])"))) == "nothing");
  CHECK_THAT(node.read(sqon_clause("in", "sex", "*/*")), ContainsSubstring("singleValued"));
  const NodeField sex = node.vocabulary().find("sex");
  CHECK(sex.to_network(" f\t") == "Female");
  CHECK(sex.to_network(" Other") == " Other");
  CHECK_FALSE(sex.to_network("N/A"));
}

TEST_CASE("Loose expressions escape every sign, and stay within Lucene's limit") {
  CHECK_THAT(loose_regexps({" a.é*<"})[0], ContainsSubstring("([aA]\\.[éÉ]\\*[<])"));
  Strings many;
  for (std::size_t i = 0; i < 500; ++i) many.push_back("code " + format_count(i));
  for (const std::string& regexp : loose_regexps(many)) CHECK(regexp.size() < 985);
  CHECK_FALSE(fit_one_regexp(many));
}

TEST_CASE("A dictionary or map that could not work is refused, with its cause") {
  const std::string_view age = R"({"age":{"type":"number","unit":"year"}})";
  const std::string_view sex = R"({"sex":{"type":"keyword"}})";
  const auto check = [](const std::string& message, const char* cause) {
    CHECK_THAT(message, ContainsSubstring(cause));
  };
  check(dictionary_error("{}"), "has no fields");
  check(dictionary_error(R"({"a":"keyword"})"), "dictionary.a must be an object");
  check(dictionary_error(R"({"a":{"type":"string"}})"), "use keyword");
  check(dictionary_error(R"({"a":{"type":"keyword","lable":"A"}})"), "label");
  check(dictionary_error(R"({"a":{"type":"keyword","values":["x"," X"]}})"), "repeats \"x\"");
  check(dictionary_error(R"({"a":{"type":"keyword","values":["x"],"missing":["X"]}})"), "repeats");
  check(dictionary_error(R"({"a":{"type":"number","values":[1]}})"), "type keyword");
  check(dictionary_error(R"({"a":{"type":"number","range":[9,1]}})"), "swap");
  check(dictionary_error(R"({"a":{"type":"keyword","source":"b","bands":[{"key":"x","to":1}]}})"),
        "no number of the dictionary");
  check(dictionary_error(R"({"age":{"type":"number"},"a":{"type":"keyword","source":"age",
    "bands":[{"key":"x","to":5},{"key":"y","from":4}]}})"),
        "overlaps the band \"x\"");
  check(dictionary_error(age, R"({"fieldMap":{"aeg":"age"}})"), "Did you mean \"age\"");
  check(dictionary_error(age, R"({"fieldMap":{"age":{"field":"age","unit":"kg"}}})"),
        "no known conversion");
  check(dictionary_error(age, R"({"fieldMap":{"age":{"field":"age","scale":0}}})"),
        "must not be 0");
  check(dictionary_error(age, R"({"valueMap":{"age":{"1":"young"}}})"), "bands");
  check(dictionary_error(sex, R"({"fieldMap":{"sex":{"field":"sex","scale":2}}})"),
        "type is keyword");
  check(dictionary_error(sex, R"({"valueMap":{"sex":{"m":"Male","M":"Mixed"}}})"), "contradicts");
}

}  // namespace crosstally::testing
