// Whole runs of an engine on the fake host, so that planning, merging and paging see each input.
#include "../engine/support/fake_host.hpp"
#include "crosstally/base/limits.hpp"
#include "crosstally/live/engine.hpp"
#include "crosstally/search/cursor.hpp"
#include "crosstally/search/pager.hpp"
#include "fuzz.hpp"

namespace crosstally::fuzz {
namespace {

using testing::Sent;
using Script = std::function<std::string(const Sent&)>;

// A node that always promises more is then left to time out, as it would be in a page.
constexpr std::size_t most_replies = 40;

// A sum over nodes may pass the limit, if the result says that it is not to be relied on.
void check_counts(const Json& value, bool is_disowned = false) {
  if (!value.is_structured()) return;
  const auto denies = [&](const char* claim) {
    return value.contains(claim) && value[claim] == false;
  };
  is_disowned = is_disowned || denies("complete") || denies("exact");
  const Count most = is_disowned ? limits::nodes * (limits::count + 1) : limits::count;
  for (const auto& [name, child] : value.items()) {
    if (name == "fields" || name == "hits") continue;
    if (child.is_number() && (name == "total" || name == "doc_count" || name == "totalCount")) {
      require(child >= 0 && child <= most, "a count is one that JavaScript can hold");
    }
    check_counts(child, is_disowned && name != "status");
  }
}

class Stage {
 public:
  explicit Stage(Config config) : engine_(std::move(config), host_) {
    for (const NodeConfig& node : engine_.config().nodes) host_.node_ids.push_back(node.id);
  }

  const Config& config() const { return engine_.config(); }

  // The result, or null if the call was refused.
  Json run(std::string_view operation, const Json& request, const Script& script) {
    engine_.start(++run_, operation, dump(request), R"({"updates":true})", now_);
    const testing::Outcome& outcome = host_.outcomes[run_];
    for (std::size_t replies = 0; !outcome.is_settled();) {
      if (!host_.headers_wanted.empty()) {
        give_headers();
      } else if (!host_.pending.empty() && replies++ < most_replies) {
        reply(script);
      } else {
        require(host_.timer != never, "a run that waits has a deadline");
        now_ = std::max(now_, std::exchange(host_.timer, never));
        engine_.wake(now_);
      }
    }
    show(outcome.error ? outcome.error->message : dump(outcome.result));
    check_counts(outcome.result);
    return outcome.result;
  }

  // Also turns a search's page each way.
  void browse(const Json& call, const Script& script) {
    if (!call.is_object() || call.empty()) return;
    Json request = call.front().is_null() ? Json::object() : call.front();
    Json result = run(call.begin().key(), request, script);
    if (!result.contains("pageInfo") || !result["pageInfo"]["endCursor"].is_string()) return;
    for (const char* name : {"first", "after", "last", "before", "offset"}) request.erase(name);
    for (const auto& [size, place] : {std::pair("first", "after"), std::pair("last", "before")}) {
      Json turned = request;
      turned.update({{size, 2}, {place, result["pageInfo"]["endCursor"]}});
      run("search", turned, script);
    }
  }

 private:
  void give_headers() {
    for (const testing::HeadersWanted& wanted : std::exchange(host_.headers_wanted, {})) {
      engine_.give_headers(wanted.run, wanted.node, true, R"({"authorization":"t"})", now_);
    }
  }

  // A body may start with its HTTP status and a blank.
  void reply(const Script& script) {
    const Sent sent = host_.pending.front();
    host_.pending.pop_front();
    require(sent.body.empty() || Json::accept(sent.body), "a request's body is JSON");
    show(sent.body);
    const std::string line = script(sent);
    const bool has_status = line.find_first_not_of("0123456789") == 3 && line[3] == ' ';
    // Freed as the page frees it, and without a terminator, so that stray reads show.
    std::vector<char> body(line.begin() + (has_status ? 4 : 0), line.end());
    const Reply reply{has_status ? std::stoi(line) : 200, {body.data(), body.size()}};
    engine_.receive(sent.ticket, {.reply = reply}, now_, [&] { body = std::vector<char>(); });
  }

  testing::FakeHost host_;
  Engine engine_;
  RunId run_ = 0;
  double now_ = 1'000;
};

Json node_of_kind(std::string_view kind, std::string_view name) {
  const std::string url = concat({"https://", name, ".example"});
  Json node = {{"displayName", name}, {"kind", kind}, {"records", true}};
  node[kind == "arranger" ? "graphqlUrl" : "url"] = url;
  if (kind == "arranger") node["documentType"] = "file";
  if (kind != "arranger") node["index"] = name;
  if (kind == "guppy")
    node.update(Json::parse(R"({"index":"i","idField":"sex","masking":{"below":5}})"));
  if (kind == "appsearch") {
    node.update(Json::parse(R"({"pageSize":2,"notOperator":"NEQ",
                                "textClause":{"field":"all","op":"MATCH"}})"));
  }
  return node;
}

Json declaring(Json node) {
  static const Json fields = Json::parse(R"({"sex":"keyword","age":"integer","size":"float",
    "seen":"date","note":"text","donor":"keyword","alive":"boolean","samples":"nested","samples.type":"keyword",
    "samples.depth":"long"})");
  node["fields"] = fields;
  return node;
}

Config config_of(const Json& nodes) {
  static const Json host = Json::parse(R"({"kinds":{"external":{"terms":true,"numericTerms":true,
    "numbers":true,"calendar":true,"entities":true,"text":true,"hits":true,"seek":true}}})");
  const Json network = {{"remoteNodes", nodes},
                        {"entities", Json::parse(R"({"donor":{"id":"donor"}})")}};
  auto config = read_config(dump({{"network", network}, {"host", host}}), testing::parse_test_url);
  require(static_cast<bool>(config), config ? "" : config.error().message);
  return std::move(*config);
}

// The first node is asked for its fields. The second declares them, and maps values.
Config pair_of(std::string_view kind) {
  const Json first = node_of_kind(kind, "a");
  Json second = declaring(node_of_kind(kind, "b"));
  second["valueMap"]["sex"] = {{"F", "Female"}, {"W", "Female"}};
  return config_of(Json::array({kind == "appsearch" ? declaring(first) : first, second}));
}

// The first line answers discovery. The rest answer in turn, the second node starting one later.
Script script_of(Lines lines) {
  return [lines, turns = std::map<std::size_t, std::size_t>()](const Sent& sent) mutable {
    const bool is_discovery = sent.body.empty() || has(sent.body, "{configs{") ||
                              has(sent.body, "{__type(") || has(sent.body, "}_mapping{");
    if (is_discovery) return lines[0];
    return lines[1 + (sent.node + turns[sent.node]++) % (lines.size() - 1)];
  };
}

std::string query_of(const Json& request, const Config& config) {
  Complaint complaint;
  Mentions mentions;
  const SearchRequest search = read_search_request({request, "", complaint}, config, mentions);
  return Pager(search, {0, 1}, everything(), config).query();
}

std::string refuse(const Sent& /*sent*/) { return "500 "; }

}  // namespace

// {operation: request}, then the lines of a script.
void fuzz_replies(std::string_view kind, Lines lines) {
  if (lines.size() < 3) return;
  Stage(pair_of(kind)).browse(json_or_null(lines[0]), script_of(lines.subspan(1)));
}

// A kind, a search without filters, a cursor's JSON, then the lines of a script.
void fuzz_cursor(Lines lines) {
  const Strings kinds = {"arranger", "opensearch", "couchbase", "appsearch", "guppy", "external"};
  if (lines.size() < 5 || !is_among(lines[0], kinds)) return;
  Json request = json_or_null(lines[1]);
  if (!request.is_object()) return;
  Stage stage(pair_of(lines[0]));
  const std::string query = query_of(request, stage.config());
  read_cursor(lines[2], query, 2);
  request[request.contains("last") ? "before" : "after"] = encode_cursor(lines[2], query);
  stage.run("search", request, script_of(lines.subspan(3)));
}

// {operation: request}, which every kind encodes and a local index answers.
void fuzz_request(Lines lines) {
  Json nodes = Json::array({node_of_kind("external", "0")});
  for (const std::string_view kind :
       {"arranger", "opensearch", "couchbase", "appsearch", "guppy"}) {
    nodes.push_back(declaring(node_of_kind(kind, kind)));
  }
  LocalIndex records(
      *local::read_domain(R"({"fields":{"note":"text","donor":"keyword","seen":"date"}})"));
  const auto loaded = records.load(R"({"format":"json"})", R"([
    {"id":"a","sex":"F","age":[7,70],"seen":"2024-02-29","note":"left lung","alive":true},
    {"id":"b","sex":["M","F"],"size":-0.5,"samples":[{"type":"blood","depth":3}]},
    {"id":"c","age":41,"seen":"1969-12-31T23:59:59Z","note":"Lungs, stage iv"}])",
                                   1'000);
  require(static_cast<bool>(loaded), "the records load");

  Stage(config_of(nodes)).browse(json_or_null(lines[0]), [&](const Sent& sent) {
    if (sent.node > 0) return refuse(sent);
    if (sent.body.empty()) return records.catalog.discovery_json();
    auto answers = records.answer(testing::probes_in(sent.body));
    return answers ? *answers : refuse(sent);
  });
}

// The options of `createFederation`, then {operation: request}.
void fuzz_config(Lines lines) {
  auto config = read_config(lines[0], testing::parse_test_url);
  if (!config) return show(config.error().message);
  describe_nodes(*config);
  if (lines.size() > 1) Stage(std::move(*config)).browse(json_or_null(lines[1]), refuse);
}

}  // namespace crosstally::fuzz
