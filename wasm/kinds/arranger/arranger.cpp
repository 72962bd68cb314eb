// An Overture Arranger server: its address, the course of a call, and its errors.
#include "crosstally/config/masking_reader.hpp"
#include "crosstally/json/parse.hpp"
#include "crosstally/kinds/arranger/checks.hpp"
#include "crosstally/kinds/arranger/count_query.hpp"
#include "crosstally/kinds/arranger/discovery.hpp"
#include "crosstally/kinds/arranger/entity_query.hpp"
#include "crosstally/kinds/arranger/examination.hpp"
#include "crosstally/kinds/arranger/guesses.hpp"
#include "crosstally/kinds/arranger/hits_query.hpp"
#include "crosstally/kinds/arranger/notes.hpp"
#include "crosstally/kinds/arranger/served.hpp"
#include "crosstally/kinds/registry.hpp"
#include "crosstally/kinds/replies.hpp"

namespace crosstally {
namespace arranger {
namespace {

class Arranger final : public NodeKind {
 public:
  Arranger(std::string url, std::string document_type, const Masking& masking)
      : url_(std::move(url)), document_type_(std::move(document_type)), masking_(masking) {}

  Capabilities capabilities() const override {
    return {.terms = true,
            .numbers = true,
            .entities = true,
            .loose_terms = true,
            .other_than = true,
            .record_ids = true,
            .text = true,
            .hits = true,
            .seek = true,
            .reverse = true,
            .page_limit = page_limit};
  }

  std::string source() const override {
    const std::string_view url = std::string_view(url_).substr(0, url_.find('#'));
    return concat({url.substr(0, url.find_last_not_of('/') + 1), " ", document_type_});
  }

  Call discover(int route) const override {
    const std::string query = discovery_query(static_cast<Route>(route), document_type_);
    return {.body = dump(json_object("query", query))};
  }

  Decoded<Schema> read_schema(int number, const Reply& reply) const override {
    const auto route = static_cast<Route>(number);
    const bool is_last = route == Route::introspection;
    auto document = read_json(reply);
    if (!document) return std::move(document.error());
    if (auto failure = failure_of(reply, document->root())) {
      return discovery_failure(is_last, std::move(*failure));
    }
    const Value data = document->root()["data"];
    if (!data.is_object()) {
      return wrong_shape("the data of a GraphQL reply, so check the node's URL");
    }
    if (is_last && !data["__type"]) return wrong_document_type({});
    Schema schema = read_fields(route, data, document_type_);
    if (!is_last && schema.fields().empty()) return Failure({}, Remedy::next_route);
    if (says_served(document->root())) mark_served(schema);
    return schema;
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
    std::vector<Call> calls = group_counts(probes, schema);
    group_entity_counts(probes, presumed ? *presumed : schema, calls);
    separate_hits(probes, calls);
    for (Call& call : calls) {
      std::vector<Probe> own;
      for (const std::size_t i : call.probes) own.push_back(probes[i]);
      if (auto problem = write_call(own, schema, call)) {
        return *problem;
      }
    }
    return calls;
  }

  Result<std::vector<Call>> encode_guess(std::span<const Probe> probes,
                                         const Schema& schema) const override {
    Schema marked = schema;
    edit_notes(marked).is_for_guess = true;
    return encode(probes, marked);
  }

  Decoded<std::vector<Answer>> decode(std::span<const Probe> probes, const Schema& schema,
                                      const Reply& reply) const override {
    auto answers = read_answers(probes, schema, reply);
    if (answers) return answers;
    Failure& failure = answers.error();
    if (failure.code != reason::rejected) return std::move(failure);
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
  static MaybeProblem write_probes(std::span<const Probe> probes, const Schema& schema,
                                   Query& query) {
    if (probes[0].hits) return write_hits(probes[0], schema, query);
    if (!probes[0].entity_id.empty()) return write_entity_counts(probes, schema, query);
    return write_counts(probes, schema, query);
  }

  MaybeProblem write_call(std::span<const Probe> probes, const Schema& schema, Call& call) const {
    const auto presumed = presume_nesting(probes, schema);
    const FieldUses uses = field_uses(probes, schema);
    Query query(schema, document_type_);
    if (auto problem = write_probes(probes, presumed ? *presumed : schema, query)) return problem;
    add_checks(uses, schema, query);
    query.write_to(call);
    write_examination(examination_due(uses, schema), uses, schema, document_type_, call);
    return {};
  }

  Decoded<std::vector<Answer>> read_answers(std::span<const Probe> probes, const Schema& schema,
                                            const Reply& reply) const {
    const FieldUses uses = field_uses(probes, schema);
    const Examination examination = examination_due(uses, schema);
    Masking rules = masking_;
    const auto judge = [&](Value body, const IsHarmless& is_harmless) -> MaybeFailure {
      // Declared fields skip discovery, so only now may the node turn out to be a served one.
      if (says_served(body) && !is_served(schema)) return ask_again_with(mark_served);
      if (auto failure = own_failure(reply, body, is_harmless)) return failure;
      if (is_served(schema) && !says_served(body)) return rejection("It has lost its extensions.");
      auto announced = read_announced_masking(body);
      if (!announced) return std::move(announced.error());
      rules.add(*announced);
      return read_checks(uses, schema, Results(body, document_type_, rules));
    };
    if (probes[0].hits && examination == Examination::none) {
      return read_hits(probes[0], schema, reply, document_type_, judge, rules);
    }

    auto document = read_json(reply, bucket_shape);
    if (!document) return std::move(document.error());
    const Value body = document->root();
    if (examination != Examination::none) {
      auto failure = own_failure(reply, body, {});
      const bool is_expected =
          !failure || (examination == Examination::version && failure->code == reason::rejected);
      if (!is_expected) return std::move(*failure);
      if (auto announced = read_announced_masking(body)) rules.add(*announced);
      return read_examination(examination, uses, schema, Results(body, document_type_, rules));
    }
    if (auto failure = judge(body, may_be_too_many_ids)) return std::move(*failure);
    return read_all_counts(probes, schema, *document, Results(body, document_type_, rules));
  }

  Decoded<std::vector<Answer>> read_all_counts(std::span<const Probe> probes, const Schema& schema,
                                               Document& document, const Results& results) const {
    const Value body = document.root();
    const bool are_entities = !probes[0].entity_id.empty();
    const auto presumed = are_entities ? presume_nesting(probes, schema) : std::nullopt;
    auto answers = are_entities
                       ? read_entity_counts(probes, presumed ? *presumed : schema, results)
                       : read_counts(probes, schema, document, body["data"][document_type_]);
    if (!answers) return answers;
    for (std::size_t i = 0; i < probes.size(); ++i) {
      Answer& answer = (*answers)[i];
      answer.masking.add(results.masking());
      answer.masking.add(document.masking());
      if (!is_served(schema)) continue;
      if (auto failure = apply_served_facts(probes[i], body, answer)) return std::move(*failure);
    }
    return answers;
  }

  // Like `failure_of`, but it passes over the errors of checks and those that are harmless.
  MaybeFailure own_failure(const Reply& reply, Value body, const IsHarmless& is_harmless) const {
    auto failure = failure_of(reply, body);
    const bool has_partial_data = reply.is_success() && body["errors"].is_array();
    if (!failure || !has_partial_data) return failure;
    for (const Value error : body["errors"]) {
      if (is_check(alias_of(error)) || (is_harmless && is_harmless(error))) continue;
      const bool is_rejection = failure->code == reason::rejected && error["message"];
      return is_rejection ? rejection(error["message"].text()) : std::move(*failure);
    }
    return {};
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

  static Failure discovery_failure(bool is_last_route, Failure failure) {
    if (failure.code != reason::rejected) return failure;
    if (!is_last_route) {
      failure.remedy = Remedy::next_route;
    } else {
      failure.message =
          "The node does not reveal its fields: declare them under fields. " + failure.message;
    }
    return failure;
  }

  std::string url_;
  std::string document_type_;
  Masking masking_;
};

}  // namespace
}  // namespace arranger

std::unique_ptr<NodeKind> create_arranger(const Input& node, const std::string& url) {
  const std::string document_type = node["documentType"].text();
  if (graphql_name(document_type) != document_type) {
    node["documentType"].reject("must be a GraphQL name, such as \"file\".");
  }
  return std::make_unique<arranger::Arranger>(url, document_type, read_masking(node["masking"]));
}

}  // namespace crosstally
