// What the Guppy kind sends for a filter, and what it makes of masked counts.
#include "crosstally/kinds/guppy/filter_writer.hpp"
#include "crosstally/kinds/guppy/tiers.hpp"
#include "helpers.hpp"

namespace crosstally::testing {
namespace {

struct GuppyNode {
  GuppyNode() {
    for (const char* name : {"k", "s.k", "s.t.k"}) schema.declare(name, "keyword");
    for (const char* name : {"n", "m"}) schema.declare(name, "number");
    guppy::declare_parents(schema);
  }

  guppy::Notes& notes() { return schema.notes().edit<guppy::Notes>(); }

  Json written(const Filter& filter) const {
    auto result = guppy::write_filter(filter, {settings, schema});
    return result ? *result : Json(result.error().code);
  }

  static Filter at_least(std::string_view field, double number) {
    return {.op = Op::range, .field = std::string(field), .lower = number_bound(number, true)};
  }

  guppy::Settings settings{.index = "subject", .missing_label = "no data"};
  Schema schema;
};

}  // namespace

TEST_CASE_METHOD(GuppyNode, "Guppy gets each range in a group of its own") {
  CHECK(written(everything()) == json(R"({"AND":[]})"));
  CHECK(written(either(at_least("n", 1), at_least("m", 2))) ==
        json(R"({"OR":[{"AND":[{">=":{"n":1}}]},{"AND":[{">=":{"m":2}}]}]})"));
  Filter range = at_least("n", 1);
  range.upper = number_bound(2.5, false);
  CHECK(written(range) == json(R"({"AND":[{">=":{"n":1}},{"<":{"n":2.5}}]})"));
  CHECK(written(negate(leaf(Op::missing, "n"))) ==
        json(R"({"OR":[{"AND":[{"<":{"n":0}}]},{"AND":[{">=":{"n":0}}]}]})"));
}

TEST_CASE_METHOD(GuppyNode, "Guppy gets negation at the leaves, in its version's form") {
  const Filter filter = negate(both(leaf(Op::terms, "k", {"a", "b"}), leaf(Op::missing, "n")));
  CHECK(written(filter)["OR"][0] == json(R"({"AND":[{"!=":{"k":"a"}},{"!=":{"k":"b"}}]})"));
  notes().negates_lists = true;
  CHECK(written(filter)["OR"][0] == json(R"({"!=":{"k":["a","b"]}})"));
}

TEST_CASE_METHOD(GuppyNode, "Guppy never takes a stored value for a missing one") {
  CHECK(written(leaf(Op::terms, "k", {"no data"})) == json(R"({"=":{"k":{"value":"no data"}}})"));
  Strings many(100, "a");
  many.emplace_back("no data");
  const Json choices = written(leaf(Op::terms, "k", many))["OR"];
  CHECK(choices[0] == json(R"({"=":{"k":{"value":"no data"}}})"));
  CHECK(choices[1]["IN"]["k"].size() == 100);

  notes().has_unknown_label = true;
  CHECK(written(leaf(Op::terms, "k", many))["OR"].size() == many.size());
  CHECK(written(leaf(Op::missing, "k")) == "unsupported");
}

TEST_CASE_METHOD(GuppyNode, "Guppy gets nested fields by their own names, under full paths") {
  const Filter child{.op = Op::same_child,
                     .field = "s",
                     .children = {leaf(Op::terms, "s.k", {"a"}), leaf(Op::terms, "s.t.k", {"b"})}};
  CHECK(written(child) == json(R"({"nested":{"path":"s","AND":[{"=":{"k":{"value":"a"}}},
                                  {"nested":{"path":"s.t","=":{"k":{"value":"b"}}}}]}})"));
}

TEST_CASE_METHOD(GuppyNode, "Guppy gets no filter that it would misread") {
  const Filter empty_inside{.op = Op::any_of, .children = {everything(), at_least("n", 1)}};
  for (const Filter& filter :
       {nothing(), empty_inside, leaf(Op::missing, "n"), negate(at_least("n", 1)),
        negate(leaf(Op::terms, "n", {"1"})), negate(leaf(Op::missing, "k")),
        leaf(Op::missing, "s.k"), negate(leaf(Op::terms, "s.k", {"a"})),
        leaf(Op::pattern, "k", {"a*"}), at_least("k", 1), leaf(Op::native, "opensearch", {"{}"})}) {
    CHECK(written(filter) == "unsupported");
  }
}

TEST_CASE_METHOD(GuppyNode, "Guppy counts a clause that it lacks by its opposite") {
  const Filter known = leaf(Op::terms, "k", {"a"});
  auto counted = guppy::write_difference(both(known, negate(at_least("n", 1))), {settings, schema});
  REQUIRE(counted);
  CHECK(counted->whole == written(known));
  CHECK(counted->excess == written(both(known, at_least("n", 1))));
  CHECK_FALSE(guppy::write_difference(leaf(Op::pattern, "k", {"a*"}), {settings, schema}));
}

TEST_CASE("A difference of Guppy's counts holds the truth, and shows no small unreadable part") {
  constexpr Count limit = 5;
  const auto shown = [](Count readable, Count rest) {
    const bool is_hidden = rest > 0 && rest < limit;
    return guppy::Shown{is_hidden ? std::nullopt : std::optional(readable + rest), readable};
  };
  for (const Count setting : {Count{0}, limit}) {
    for (Count rest = 0; rest < 3 * limit; ++rest) {
      for (Count excess = 0; excess < 3 * limit; ++excess) {
        const guppy::Proven proven =
            guppy::prove(shown(9, rest + excess), shown(2, excess), setting);
        CAPTURE(setting, rest, excess);
        CHECK(proven.readable == 7);
        CHECK(proven.count <= 7 + rest);
        CHECK(proven.count + proven.hidden >= 7 + rest);
        if (rest > 0 && rest < limit) CHECK((proven.count == 7 && proven.hidden >= limit - 1));
        if (excess == 0 && rest >= limit) CHECK(proven.hidden == 0);
      }
    }
  }
}

}  // namespace crosstally::testing
