#include "crosstally/kinds/opensearch/query.hpp"

#include "crosstally/json/parse.hpp"

namespace crosstally::opensearch {
namespace {

// Past this many fields, a second clause for each would eat into the node's limit on clauses.
constexpr std::size_t most_fields_to_drop_a_word = 16;

Json within(const std::string& nested_path, Json query) {
  if (nested_path.empty() || query.is_null()) return query;
  Json nested = json_object("path", nested_path);
  nested["query"] = std::move(query);
  // One of the indices behind a pattern may lack the path.
  nested["ignore_unmapped"] = true;
  return json_object("nested", std::move(nested));
}

// Marks by which a whole record shows that some of its values may not be indexed.
struct RecordMarks {
  Strings ignored;
  Strings indices;

  void add(const Field& field, bool with_ignored) {
    const FieldNotes& notes = notes_of(field);
    if (with_ignored)
      ignored.insert(ignored.end(), notes.ignored_as.begin(), notes.ignored_as.end());
    indices.insert(indices.end(), notes.unmapped_in.begin(), notes.unmapped_in.end());
  }

  void add(const Filter& filter, const Schema& schema) {
    for (const Filter& child : filter.children) add(child, schema);
    const Field* field = filter.is_leaf() ? schema.find(canonical_name(filter.field)) : nullptr;
    if (!field || filter.op == Op::text) return;
    // A value that was too long is none of the short ones, and long ones have a rule of their own.
    add(*field, filter.op != Op::terms || notes_of(*field).ignore_above == 0);
  }

  Json query() {
    sort_unique(ignored);
    sort_unique(indices);
    return one_or_other(ignored.empty() ? Json() : on_field("terms", "_ignored", ignored),
                        indices.empty() ? Json() : on_field("terms", "_index", indices));
  }
};

class QueryWriter {
 public:
  explicit QueryWriter(const Schema& schema) : schema_(schema) {}

  MaybeProblem problem;

  // `path` is the nested path that the query already stands in.
  Json write(const Filter& filter, const std::string& path, Reading reading,
             StopWord stop_word = StopWord::matches_all) {
    if (filter.is_everything()) return json_object("match_all", Json::object());
    if (filter.is_nothing()) return json_object("match_none", Json::object());
    if (filter.op == Op::native &&
        (filter.field == "opensearch" || filter.field == "elasticsearch")) {
      return std::move(*parse_json(filter.values[0], {}, {}));
    }
    if (filter.op == Op::native || filter.op == Op::stored_set) {
      problem = Problem{reason::unsupported,
                        "An OpenSearch node cannot run another kind's native query or stored set."};
      return {};
    }
    if (filter.op == Op::any_of) return write_any(filter.children, path, reading);
    if (filter.op == Op::all_of || filter.op == Op::none_of)
      return write_all(filter, path, reading);
    Json query = filter.is_leaf() ? write_leaf(filter, path, reading, stop_word)
                                  : within(filter.field, write_all(filter, filter.field, reading));
    return path.empty() ? heed_marks(std::move(query), filter, reading) : query;
  }

 private:
  Json write_all(const Filter& group, const std::string& path, Reading reading) {
    const bool is_negated = group.op == Op::none_of;
    // A record surely fails a clause only if it does not possibly match it.
    if (is_negated) reading = reading == Reading::surely ? Reading::possibly : Reading::surely;
    Json clauses = Json::object();
    for (const Filter& child : group.children) {
      Strings scored;
      collect_text_fields(child, scored);
      const std::string_view occurrence = is_negated       ? "must_not"
                                          : scored.empty() ? "filter"
                                                           : "must";
      clauses[occurrence].push_back(write(child, path, reading));
    }
    return json_object("bool", std::move(clauses));
  }

  // A stop word must not empty the result. But where one field drops a word that another keeps, it
  // must not match every record either: it is passed over only if all the fields drop it.
  Json write_any(const std::vector<Filter>& choices, const std::string& path, Reading reading) {
    Json clauses;
    for (const Filter& choice : choices) {
      clauses.push_back(write(choice, path, reading, StopWord::matches_none));
    }
    const auto is_text = [](const Filter& choice) { return choice.op == Op::text; };
    if (choices.size() <= most_fields_to_drop_a_word && std::ranges::all_of(choices, is_text)) {
      Json in_each;
      for (const Filter& choice : choices) in_each.push_back(write(choice, path, reading));
      clauses.push_back(boolean("filter", std::move(in_each)));
    }
    return boolean("should", std::move(clauses));
  }

  Json write_leaf(const Filter& clause, const std::string& path, Reading reading,
                  StopWord stop_word) const {
    const Field* field = schema_.find(canonical_name(clause.field));
    if (!field) return on_field("ids", "values", clause.values);
    return within(field->nested_path == path ? "" : field->nested_path,
                  clause_query(clause, *field, reading, stop_word));
  }

  // A value that was not indexed can make any clause hold. It can make only `missing` fail, or a
  // negation on one child.
  Json heed_marks(Json query, const Filter& filter, Reading reading) const {
    const bool is_sure = reading == Reading::surely;
    if (is_sure && filter.is_leaf() && filter.op != Op::missing) return query;
    RecordMarks marks;
    marks.add(filter, schema_);
    return is_sure ? but_not(std::move(query), marks.query())
                   : one_or_other(std::move(query), marks.query());
  }

  const Schema& schema_;
};

// The records with a document, their own or a child's, on which a clause's two readings differ.
Json differing_query(const Filter& filter, const Schema& schema) {
  Json choices;
  for (const Filter& child : filter.children) {
    Json own = differing_query(child, schema);
    if (!own.is_null()) choices.push_back(std::move(own));
  }
  const Field* field = filter.is_leaf() ? schema.find(canonical_name(filter.field)) : nullptr;
  if (!field) return choices.is_null() ? Json() : boolean("should", std::move(choices));
  if (!has_two_readings(filter, *field)) return {};
  const auto read = [&](Reading reading) {
    return clause_query(filter, *field, reading, StopWord::matches_all);
  };
  return within(field->nested_path, but_not(read(Reading::possibly), read(Reading::surely)));
}

}  // namespace

Result<Json> write_query(const Filter& filter, const Schema& schema, Reading reading,
                         const std::string& path) {
  QueryWriter writer(schema);
  Json query = writer.write(filter, path, reading);
  if (writer.problem) return *writer.problem;
  return query;
}

bool is_in_doubt(const Filter& filter, const Schema& schema) {
  if (!filter.is_leaf()) {
    return std::ranges::any_of(filter.children,
                               [&](const Filter& child) { return is_in_doubt(child, schema); });
  }
  const Field* field = schema.find(canonical_name(filter.field));
  if (!field) return false;
  RecordMarks marks;
  marks.add(filter, schema);
  return !marks.ignored.empty() || !marks.indices.empty() || has_two_readings(filter, *field);
}

Filter clauses_in_doubt(const Filter& filter, const Schema& schema) {
  std::vector<Filter> kept;
  for (const Filter& clause : clauses_of(filter)) {
    if (is_in_doubt(clause, schema)) kept.push_back(clause);
  }
  return combine(Op::all_of, std::move(kept));
}

Json undecided_query(const Filter& filter, const Schema& schema) {
  RecordMarks marks;
  marks.add(filter, schema);
  return one_or_other(differing_query(filter, schema), marks.query());
}

Json unindexed_values_query(const Field& field) {
  RecordMarks marks;
  marks.add(field, true);
  return one_or_other(within(field.nested_path, skipped_query(field)), marks.query());
}

}  // namespace crosstally::opensearch
