#include "crosstally/base/dates.hpp"
#include "helpers.hpp"

namespace crosstally::testing {

TEST_CASE("Text is cut between characters") {
  CHECK(shorten("abc", 3) == "abc");
  CHECK(shorten("aé", 2) == "a…");
  CHECK(shorten("🧬🧬", 7) == "🧬…");
}

TEST_CASE("Case folds in every script") {
  CHECK(fold_case("BRCA1 [É]") == "brca1 [é]");
  CHECK(fold_case("ΟΔΟΣ") == fold_case("οδος"));
  CHECK(fold_case("東京🧬") == "東京🧬");
}

TEST_CASE("A glob fits whole texts, by characters") {
  CHECK(matches_glob("a*c", "abcbc"));
  CHECK(matches_glob("*", ""));
  CHECK(matches_glob("?x", "🧬x"));
  CHECK_FALSE(matches_glob("??x", "🧬x"));
  CHECK_FALSE(matches_glob("a*c", "abcb"));
  for (const std::string_view text : {"HLA-A*02", "a?b", "end\\", "\\*"}) {
    CHECK(matches_glob(escape_glob(text), text));
  }
  CHECK_FALSE(matches_glob(escape_glob("HLA-A*02"), "HLA-AX02"));
}

TEST_CASE("Percent encoding leaves nothing that a URL would read") {
  CHECK(percent_encode("a b&c=#+é") == "a%20b%26c%3D%23%2B%C3%A9");
}

TEST_CASE("The nearest name is suggested") {
  const Strings names = {"age", "donor.gender", "sender"};
  CHECK(nearest("aeg", names) == "age");
  CHECK(nearest("gender", names) == "donor.gender");
  CHECK(suggestion("age", {}).empty());
  CHECK_FALSE(nearest("percentiles", {"contains", "ranges"}));
  CHECK_FALSE(nearest("headerRow", {"index", "headers"}));
  CHECK_FALSE(nearest("scale", {"scope"}));
  CHECK_FALSE(nearest("b", {"a"}));
}

TEST_CASE("Only finite decimals are numbers, and they read back the same") {
  CHECK(parse_number("-12") == -12);
  CHECK(parse_number("1e1") == 10);
  for (const char* text : {"", "-", " 1", "0x10", "nan", "1e999", "1.2.3", "2024-01-05"}) {
    CHECK_FALSE(parse_number(text));
  }
  for (const double number : {0.1, 0.30000000000000004, -5e9, 1e300, 5e-324}) {
    CHECK(parse_number(format_number(number)) == number);
  }
  CHECK(format_number(-0.0) == "0");
  CHECK(format_number(9e15) == "9000000000000000");
}

TEST_CASE("Any text of a number's characters reads as strtod reads it") {
  std::mt19937 random(1);
  const Strings parts = {"0",   "00",  "7", "12", "999999999", "123456789012345678901",
                         "308", "324", ".", ".",  "e",         "E",
                         "+",   "-"};
  Strings texts = {"1e99999999999999999999",
                   "1e-99999999999999999999",
                   "0e99999999999999999999",
                   "2.4703282292062328e-324",
                   "9007199254740993",
                   "1.7976931348623159e308",
                   "0." + std::string(400, '0') + "1e401",
                   std::string(400, '9') + "e-400"};
  while (texts.size() < 20'000) {
    std::string& text = texts.emplace_back();
    for (auto left = 1 + random() % 6; left > 0; --left) text += parts[random() % parts.size()];
  }
  for (const std::string& text : texts) {
    char* end = nullptr;
    const double number = std::strtod(text.c_str(), &end);
    const bool is_number = *end == '\0' && std::isfinite(number);
    if (parse_number(text) != (is_number ? std::optional(number) : std::nullopt)) FAIL(text);
  }
  CHECK(parse_number("+.5e+1") == 5);
}

TEST_CASE("A written date covers its whole year, month or day") {
  const auto span = [](std::string_view text) {
    const auto found = parse_date(text);
    return found ? format_iso(found->first) + ' ' + format_iso(found->last) : "none";
  };
  CHECK(span("2024") == "2024-01-01T00:00:00.000Z 2024-12-31T23:59:59.999Z");
  CHECK(span("2024-02") == "2024-02-01T00:00:00.000Z 2024-02-29T23:59:59.999Z");
  CHECK(span("1969-12-31") == "1969-12-31T00:00:00.000Z 1969-12-31T23:59:59.999Z");
  CHECK(span("-1") == "1969-12-31T23:59:59.999Z 1969-12-31T23:59:59.999Z");
  for (const char* text :
       {"", "2023-02-29", "2024-13", "2024-1-5", "2024-01-05T24:00", "2024-01-05Tx", "today"}) {
    CHECK(span(text) == "none");
  }
}

TEST_CASE("Times honour their zone, and are UTC without one") {
  for (const char* text : {"1970-01-02T00:00:01.5Z", "1970-01-02 00:00:01.500999",
                           "1970-01-02T05:30:01.500+05:30", "1970-01-01T19:00:01.500-0500"}) {
    CHECK(parse_date(text).value().first == day_ms + 1'500);
  }
}

TEST_CASE("Dates are written by a mapping's pattern") {
  const double instant = parse_date("2024-03-09T07:05:02.040Z").value().first;
  CHECK(format_date(instant, "yyyy-MM-dd HH:mm:ss.SSSSSS") == "2024-03-09 07:05:02.040000");
  CHECK(format_date(instant, "d/M/yyyy'T'H") == "9/3/2024T7");
  CHECK_FALSE(format_date(instant, "dd MMM yyyy"));
}

TEST_CASE("Every instant lies in its own calendar bucket") {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> instants(earliest_instant, latest_instant);
  for (int round = 0; round < 300; ++round) {
    const double instant = std::floor(instants(random));
    CHECK(parse_date(format_iso(instant)).value().first == instant);
    for (const Calendar unit : {Calendar::day, Calendar::month, Calendar::year}) {
      const double index = calendar_index(instant, unit);
      CHECK((calendar_start(index, unit) <= instant && instant < calendar_start(index + 1, unit)));
    }
  }
}

}  // namespace crosstally::testing
