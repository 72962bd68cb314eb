#include "crosstally/local/selector.hpp"

#include "crosstally/filter/loose.hpp"
#include "crosstally/local/answer.hpp"
#include "crosstally/plan/hits.hpp"

namespace crosstally::local {
namespace {

using Marks = std::vector<std::uint8_t>;

template <class Ordered>
bool is_within(const Filter& range, Ordered value, Ordered lower, Ordered upper) {
  return (!range.lower || (range.lower->inclusive ? value >= lower : value > lower)) &&
         (!range.upper || (range.upper->inclusive ? value <= upper : value < upper));
}

double bound_number(const std::optional<Bound>& bound) {
  if (!bound) return 0;
  return bound->number ? *bound->number : parse_number(bound->text).value_or(NAN);
}

// Any leaf but terms and missing, as a test of text.
std::function<bool(std::string_view)> text_test(const Filter& leaf) {
  if (leaf.op == Op::loose_terms || leaf.op == Op::other_than) {
    Strings forms;
    for (const std::string& value : leaf.values) forms.push_back(loose_form(value));
    sort_unique(forms);
    return [forms, wants_listed = leaf.op == Op::loose_terms](std::string_view text) {
      return std::ranges::binary_search(forms, loose_form(text)) == wants_listed;
    };
  }
  if (leaf.op == Op::range) {
    return [&leaf](std::string_view text) {
      return is_within<std::string_view>(leaf, text, leaf.lower ? leaf.lower->text : text,
                                         leaf.upper ? leaf.upper->text : text);
    };
  }
  const std::string glob = leaf.values.empty() ? "" : leaf.values[0];
  if (leaf.op == Op::pattern) {
    // Most values lack even the first run of letters, which is much quicker to look for.
    const std::size_t start = std::min(glob.find_first_not_of('*'), glob.size());
    const std::string run = glob.substr(start, glob.find_first_of("*?\\", start) - start);
    return
        [glob, run](std::string_view text) { return has(text, run) && matches_glob(glob, text); };
  }
  return [folded = fold_case(glob)](std::string_view text) {
    return matches_glob(folded, fold_case(text));
  };
}

void mark_by_values(const Filter& leaf, FieldView view, Marks& marks) {
  const Column& column = view.column;
  if (leaf.op == Op::terms) {
    for (const std::string& key : leaf.values) marks[find_key(view, key)] = 1;
    marks[no_value] = 0;
  } else if (leaf.op == Op::range && view.field.is_numeric()) {
    const double lower = bound_number(leaf.lower);
    const double upper = bound_number(leaf.upper);
    column.each_distinct(
        [&](Code value) { marks[value] = is_within(leaf, column.number(value), lower, upper); });
  } else {
    const auto test = text_test(leaf);
    column.each_distinct([&](Code value) {
      marks[value] =
          view.field.is_numeric() ? test(column.key(value, view.field)) : test(column.text(value));
    });
  }
}

}  // namespace

Code find_key(FieldView view, std::string_view key) {
  if (!view.field.is_numeric()) return view.column.find_text(key);
  const auto number = parse_number(key);
  return number ? view.column.find_number(*number) : no_value;
}

RowSet Selector::select_ids(const Filter& leaf) {
  const Table& records = index_.records();
  RowSet rows(index_.rows());
  for (const std::string& id : leaf.values) {
    if (const auto row = records.find(id)) rows.set(*row, records.live().has(*row));
  }
  return rows;
}

RowSet Selector::select_leaf(const Filter& leaf) {
  if (leaf.field == record_id_field && index_.catalog().find(leaf.field) == nullptr)
    return select_ids(leaf);
  const FieldView view = index_.view(leaf.field);
  Marks marks(view.column.end());
  if (leaf.op == Op::missing) {
    marks[no_value] = 1;
  } else {
    mark_by_values(leaf, view, marks);
  }
  for (const Code list : view.column.lists()) {
    view.column.each_value(list, [&](Code value) { marks[list] |= marks[value]; });
  }
  RowSet rows = RowSet::where(view.column, marks);
  rows.keep(index_.records().live());
  return rows;
}

// The index flattens lists of objects. A record is its own only child where none of the fields
// holds a list. Another record is surely no match if it lacks a value that is asked for.
Result<RowSet> Selector::select_same_child(const Filter& filter) {
  auto matches = select({.op = Op::all_of, .children = filter.children});
  if (!matches) return matches;
  RowSet possible = index_.records().live();
  for (const Filter& clause : filter.children) {
    if (clause.is_leaf() && clause.op != Op::missing) possible.keep(select_leaf(clause));
  }
  Strings fields;
  collect_fields(filter, fields);
  for (const std::string& name : fields) {
    const Column& column = index_.view(name).column;
    Marks is_list(column.end());
    for (const Code list : column.lists()) is_list[list] = 1;
    RowSet in_doubt = RowSet::where(column, is_list);
    in_doubt.keep(possible);
    if (in_doubt.count() == 0) continue;
    return Problem{reason::unsupported,
                   concat({"A local index flattens the lists that hold ", quote(name),
                           ", so it cannot tell whether one child meets a pivot's clauses."})};
  }
  return matches;
}

Result<RowSet> Selector::select_text(const Filter& leaf) {
  const TextTerm term = text_term(leaf);
  JsonText terms;
  terms.open('[').open('{').name("match").string(match_name(term.match));
  terms.name("text").string(term.text).name("fields").strings({leaf.field}).close('}').close(']');
  const std::string json = terms.take();
  auto document = Document::read(json);
  if (!document) return document.error();
  auto search = TextSearch::run(index_, document->root());
  if (!search) return search.error();
  return search->matches();
}

Result<RowSet> Selector::select(const Filter& filter) {
  if (filter.op == Op::text) return select_text(filter);
  if (filter.op == Op::same_child) return select_same_child(filter);
  if (filter.op == Op::native || filter.op == Op::stored_set) {
    return Problem{reason::unsupported, "A local index runs no native queries and stores no sets."};
  }
  if (filter.is_leaf()) {
    constexpr std::size_t most_remembered = 32;
    std::string print = fingerprint(filter);
    if (const auto known = remembered_.find(print); known != remembered_.end())
      return known->second;
    RowSet rows = select_leaf(filter);
    if (remembered_.size() < most_remembered) remembered_.emplace(std::move(print), rows);
    return rows;
  }
  RowSet rows = filter.op == Op::any_of ? RowSet(index_.rows()) : index_.records().live();
  for (const Filter& child : filter.children) {
    auto part = select(child);
    if (!part) return part;
    switch (filter.op) {
      case Op::all_of: rows.keep(*part); break;
      case Op::any_of: rows.add(*part); break;
      default: rows.remove(*part);
    }
  }
  return rows;
}

}  // namespace crosstally::local
