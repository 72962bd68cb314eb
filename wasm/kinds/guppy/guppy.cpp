// Guppy, the search service of a Gen3 data commons.
#include "crosstally/config/masking_reader.hpp"
#include "crosstally/kinds/guppy/counts.hpp"
#include "crosstally/kinds/guppy/records.hpp"
#include "crosstally/kinds/query_writing.hpp"
#include "crosstally/kinds/registry.hpp"
#include "crosstally/kinds/replies.hpp"

namespace crosstally {
namespace guppy {
namespace {

// Guppy runs all the aliases of a request at once, so a long request is cut after this many.
constexpr std::size_t searches_in_call = 32;

Settings read_settings(const Input& node) {
  const Masking masking = read_masking(node["masking"]);
  if (masking.round_to > 1 || masking.shown_as > 0) {
    node["masking"].reject("takes only below on a Guppy node, which neither rounds nor raises.");
  }
  Settings settings{.index = node["index"].text(),
                    .id_field = node["idField"] ? node["idField"].text() : "",
                    .missing_label = node["missingLabel"] ? node["missingLabel"].text() : "no data",
                    .limit = masking.below};
  if (graphql_name(settings.index) != settings.index) {
    node["index"].reject("must be the name of a type in Guppy's settings, such as subject.");
  }
  return settings;
}

class Guppy final : public NodeKind {
 public:
  Guppy(const Input& node, std::string url)
      : url_(std::move(url)), settings_(read_settings(node)) {}

  Capabilities capabilities() const override {
    return {.terms = true,
            .numeric_terms = true,
            .numbers = true,
            .globs = false,
            .reads_masking = true,
            .hits = true};
  }

  std::string source() const override { return concat({url_, " ", settings_.index}); }

  Call discover(int /*route*/) const override {
    return {.url = url_, .body = dump(json_object("query", discovery_query(settings_)))};
  }

  Decoded<Schema> read_schema(int /*route*/, const Reply& reply) const override {
    return read_fields(settings_, reply);
  }

  void adjust_declared(Schema& schema) const override { declare_parents(schema); }

  Result<std::vector<Call>> encode(std::span<const Probe> probes,
                                   const Schema& schema) const override {
    const Node node{settings_, schema};
    std::vector<Call> calls;
    const std::vector<std::size_t> counts = separate_hits(probes, calls);
    for (Call& call : calls) {
      auto body = write_records(probes[call.probes[0]], node);
      if (!body) return std::move(body.error());
      call.url = url_;
      call.body = std::move(*body);
    }
    for (auto next = counts.begin(); next != counts.end();) {
      Call& call = calls.emplace_back(Call{.url = url_});
      CountRequest request(node);
      for (; next != counts.end() && request.searches() < searches_in_call; ++next) {
        if (auto problem = request.add(probes[*next])) return std::move(*problem);
        call.probes.push_back(*next);
      }
      call.body = request.finish();
      call.searches = request.searches();
    }
    return calls;
  }

  Decoded<std::vector<Answer>> decode(std::span<const Probe> probes, const Schema& schema,
                                      const Reply& reply) const override {
    const Node node{settings_, schema};
    if (probes[0].hits) return read_records(probes[0], node, reply);
    auto document = read_json(reply, value_lists);
    if (!document) return std::move(document.error());
    if (auto failure = failure_of(reply, document->root())) return std::move(*failure);
    return read_counts(probes, node, *document);
  }

 private:
  std::string url_;
  Settings settings_;
};

}  // namespace

const Field& Node::field(std::string_view name) const {
  const Field* as_written = schema.find(name);
  return as_written ? *as_written : *schema.find(canonical_name(name));
}

std::string select_path(std::string_view path, std::string_view alias, std::string_view inner) {
  std::string selection;
  std::size_t parents = 0;
  for (auto dot = path.find('.'); dot != std::string_view::npos; dot = path.find('.'), ++parents) {
    selection += concat({alias, graphql_name(path.substr(0, dot)), "{"});
    path.remove_prefix(dot + 1);
  }
  return concat({selection, alias, graphql_name(path), inner, std::string(parents, '}')});
}

Problem cannot(std::string_view what) {
  return {reason::unsupported, concat({"A Guppy node cannot ", what, "."})};
}

Failure amendment(Problem problem, bool Notes::* note, bool value) {
  Failure failure(std::move(problem), Remedy::amend);
  failure.amendment = [=](Schema& schema) { schema.notes().edit<Notes>().*note = value; };
  return failure;
}

MaybeFailure failure_of(const Reply& reply, Value body) {
  auto failure = graphql_failure(reply, body);
  if (!failure) return {};
  // A version need not be a number, so only its refusal tells which form of `!=` a node takes.
  if (has(failure->message, "value.map is not a function")) {
    return amendment(*failure, &Notes::negates_lists, true);
  }
  if (has(failure->message, "ES type text not supported")) {
    return cannot("filter by a field of type text, which it lists as if it were a keyword");
  }
  return failure;
}

}  // namespace guppy

std::unique_ptr<NodeKind> create_guppy(const Input& node, const std::string& url) {
  return std::make_unique<guppy::Guppy>(node, url);
}

}  // namespace crosstally
