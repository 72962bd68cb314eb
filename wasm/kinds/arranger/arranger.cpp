// An Overture Arranger server: its address, its discovery and its errors.
#include "crosstally/kinds/arranger/count_query.hpp"
#include "crosstally/kinds/arranger/guesses.hpp"
#include "crosstally/kinds/arranger/hits_query.hpp"
#include "crosstally/kinds/registry.hpp"
#include "crosstally/kinds/replies.hpp"

namespace crosstally {
namespace arranger {
namespace {

// `configs.extended` gives true types and works in production; `__type` does neither.
constexpr int by_extended = 0;
// Finding a name's parents takes the square of its length.
constexpr std::size_t longest_name = 1'000;

Schema read_extended(Value fields) {
  Schema schema;
  for (const Value field : fields) {
    if (field["fieldName"].is_string())
      schema.declare(field["fieldName"].text(), field["type"].text());
  }
  return schema;
}

Schema read_introspection(Value fields) {
  Schema schema;
  for (const Value field : fields) {
    const std::string_view type = field["type"]["name"].text();
    if (type != "Aggregations" && type != "NumericAggregations") continue;
    const std::string name = canonical_name(field["name"].text());
    if (name.size() > longest_name) continue;
    schema.add({.name = name,
                .type = type == "Aggregations" ? FieldType::keyword : FieldType::number,
                .maybe_nested = has(name, "."),
                .guessed = true});
  }
  // Objects are listed beside their own fields.
  Strings parents;
  for (const auto& [name, field] : schema.fields()) {
    for (auto dot = name.find('.'); dot != std::string::npos; dot = name.find('.', dot + 1)) {
      const std::string_view parent = std::string_view(name).substr(0, dot);
      if (schema.find(parent)) parents.emplace_back(parent);
    }
  }
  for (const std::string& parent : parents) schema.fields().erase(parent);
  return schema;
}

class Arranger final : public NodeKind {
 public:
  Arranger(std::string url, std::string document_type)
      : url_(std::move(url)), document_type_(std::move(document_type)) {}

  Capabilities capabilities() const override {
    return {.terms = true,
            .numbers = true,
            .text = true,
            .hits = true,
            .seek = true,
            .reverse = true,
            .page_limit = page_limit};
  }

  // Arranger ignores whatever follows /graphql/ in a path.
  std::string source() const override {
    const std::string_view url = url_;
    return concat({url.substr(0, url.find_last_not_of('/') + 1), " ", document_type_});
  }

  std::string dialect() const override { return document_type_; }

  Call discover(int route) const override {
    const std::string query = route == by_extended
                                  ? concat({"{", document_type_, "{configs{extended}}}"})
                                  : concat({"{__type(name:\"", document_type_,
                                            "Aggregations\"){fields{name type{name}}}}"});
    return {.body = dump(json_object("query", query))};
  }

  Decoded<Schema> read_schema(int route, const Reply& reply) const override {
    auto document = read_graphql(reply);
    if (!document) return discovery_failure(route, std::move(document.error()));
    const Value data = document->root()["data"];
    if (!data.is_object())
      return wrong_shape("the data of a GraphQL reply, so check the node's URL");
    if (route == by_extended) {
      Schema schema = read_extended(data[document_type_]["configs"]["extended"]);
      if (schema.fields().empty()) return Failure({}, Remedy::next_route);
      return schema;
    }
    if (!data["__type"]) return wrong_document_type({});
    return read_introspection(data["__type"]["fields"]);
  }

  void adjust_declared(Schema& schema) const override {
    for (auto& [name, field] : schema.fields()) {
      field.name = name;
      field.nested_path = canonical_name(field.nested_path);
      field.maybe_nested = field.nested_path.empty() && has(name, ".");
    }
  }

  Result<std::vector<Call>> encode(std::span<const Probe> probes,
                                   const Schema& schema) const override {
    const auto presumed = presume_nesting(probes, schema);
    auto calls = write_counts(probes, presumed ? *presumed : schema, document_type_);
    if (!calls) return calls;
    separate_hits(probes, *calls);
    for (Call& call : *calls) {
      const Probe& probe = probes[call.probes[0]];
      if (!probe.hits) continue;
      auto body = write_hits(probe, presumed ? *presumed : schema, document_type_);
      if (!body) return body.error();
      call.body = std::move(*body);
    }
    return calls;
  }

  Decoded<std::vector<Answer>> decode(std::span<const Probe> probes, const Schema& schema,
                                      const Reply& reply) const override {
    auto answers = read_answers(probes, schema, reply);
    if (answers) return answers;
    Failure& failure = answers.error();
    failure.amendment = correct_guess(failure.message, probes, schema);
    if (failure.amendment) failure.remedy = Remedy::amend;
    return std::move(failure);
  }

  std::string as_get(std::string_view posted) const override {
    auto body = parse_json(posted, {}, {});
    if (!body) return {};
    std::string url = url_.substr(0, url_.find('#'));
    url.append(has(url, "?") ? "&" : "?").append("query=");
    url += percent_encode((*body)["query"].get_ref<const std::string&>());
    if (body->contains("variables"))
      url += "&variables=" + percent_encode(dump((*body)["variables"]));
    return url;
  }

 private:
  Decoded<std::vector<Answer>> read_answers(std::span<const Probe> probes, const Schema& schema,
                                            const Reply& reply) const {
    if (probes[0].hits) {
      return read_hits(reply, document_type_, [&](Value body) { return failure_of(reply, body); });
    }
    auto document = read_graphql(reply);
    if (!document) return std::move(document.error());
    return read_counts(probes, schema, *document, document->root()["data"][document_type_]);
  }

  Decoded<Document> read_graphql(const Reply& reply) const {
    auto document = read_json(reply, bucket_shape);
    if (!document) return document;
    if (auto failure = failure_of(reply, document->root())) return std::move(*failure);
    return document;
  }

  MaybeFailure failure_of(const Reply& reply, Value body) const {
    auto failure = graphql_failure(reply, body);
    if (!failure) return {};
    const std::string_view message = body["errors"].first()["message"].text();
    const std::string unknown = concat({"Cannot query field \"", document_type_, "\" on type \""});
    const bool is_at_root = has(message, unknown + "Root\"") || has(message, unknown + "Query\"");
    return is_at_root ? wrong_document_type(message) : std::move(*failure);
  }

  Failure wrong_document_type(std::string_view detail) const {
    return Problem{
        reason::wrong_document_type,
        concat({"The node has no document type ", quote(document_type_),
                ": correct its documentType.", detail.empty() ? "" : " It says: ", detail})};
  }

  static Failure discovery_failure(int route, Failure failure) {
    if (failure.code != reason::rejected) return failure;
    if (route == by_extended) {
      failure.remedy = Remedy::next_route;
    } else {
      failure.message =
          "The node does not reveal its fields: declare them under fields. " + failure.message;
    }
    return failure;
  }

  std::string url_;
  std::string document_type_;
};

}  // namespace
}  // namespace arranger

std::unique_ptr<NodeKind> create_arranger(const Input& node, const std::string& url) {
  const std::string document_type = node["documentType"].text();
  if (graphql_name(document_type) != document_type) {
    node["documentType"].reject("must be a GraphQL name, such as \"file\".");
  }
  return std::make_unique<arranger::Arranger>(url, document_type);
}

}  // namespace crosstally
