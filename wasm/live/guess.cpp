#include "crosstally/live/guess.hpp"

#include <cmath>

#include "crosstally/counts/count_job.hpp"
#include "crosstally/live/call_queue.hpp"

namespace crosstally {
namespace {

// A wrong guess must leave the node room for the round that replaces it.
constexpr std::size_t most_searches = CallQueue::most_searches / 2;
// Planning twice must stay cheap beside a round trip.
constexpr std::size_t longest_request = 16'000;

// Type names, by canonical name. A field that is absent is taken for a keyword.
using LikelyTypes = std::map<std::string, std::string_view, std::less<>>;

bool allows_guess(const NodeConfig& node) {
  // Only discovery shows whether a fixed filter holds, and which other names lead to an id.
  return !node.can.external && node.fixed_filter.is_everything() &&
         (node.withheld_ids.empty() || node.dictionary);
}

// A node may read any other name as another field's, or as one of its own, such as `_id`.
bool is_plain_name(std::string_view name) {
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  const auto is_plain = [&](char c) {
    return is_letter(c) || (c >= '0' && c <= '9') || c == '_' || c == '.';
  };
  return !name.empty() && is_letter(name[0]) && !has(name, "__") &&
         std::ranges::all_of(name, is_plain);
}

void note_types(const Filter& filter, LikelyTypes& types) {
  for (const Filter& child : filter.children) note_types(child, types);
  const std::optional<Bound>& bound = filter.lower ? filter.lower : filter.upper;
  if (bound) types[filter.field] = parse_number(bound->text) ? "integer" : "date";
}

LikelyTypes likely_types(const CountRequest& request) {
  LikelyTypes types;
  note_types(request.filter, types);
  for (const AggregationSpec& spec : request.aggregations) {
    const bool by_calendar = spec.histogram && spec.histogram->calendar != Calendar::none;
    if (spec.wants_numbers()) types.try_emplace(spec.field, by_calendar ? "date" : "integer");
  }
  return types;
}

std::string_view likely_type(const DictionaryEntry& entry) {
  if (entry.type != FieldType::number) return type_name(entry.type);
  const Json ends = entry.description.value("range", Json::array());
  const auto is_whole = [](const Json& end) { return std::fmod(end.get<double>(), 1) == 0; };
  return std::ranges::all_of(ends, is_whole) ? "integer" : "double";
}

// False if the field is not one to guess at.
bool declare_likely(const NodeConfig& node, const std::string& name, const LikelyTypes& types,
                    Schema& schema) {
  const auto likely = types.find(name);
  std::string_view type = likely == types.end() ? "keyword" : likely->second;
  if (node.dictionary) {
    const DictionaryEntry* entry = node.dictionary->find(name);
    if (!entry) return false;
    if (!entry->bands.empty() && !node.mappings.contains(name)) {
      return declare_likely(node, entry->source, types, schema);
    }
    type = likely_type(*entry);
  }
  const Mapping* mapping = node.mapping_of(name);
  const std::string& stored = mapping && !mapping->field.empty() ? mapping->field : name;
  return is_plain_name(stored) && schema.declare(stored, type);
}

std::optional<Schema> likely_schema(const NodeConfig& node, const CountRequest& request,
                                    const Mentions& mentions) {
  if (node.fields_to_confirm) return *node.fields_to_confirm;
  const LikelyTypes types = likely_types(request);
  Schema schema;
  // With the ids among its fields, the plan withholds them under any name.
  Strings names = node.withheld_ids;
  for (const auto& [name, mention] : mentions) names.push_back(name);
  for (const std::string& name : names) {
    if (!declare_likely(node, name, types, schema)) return {};
  }
  return schema;
}

std::vector<Call> encode_first_round(const Source& source) {
  std::vector<Probe> probes;
  for (const Questions& questions : {source.questions(), source.questions_ahead()}) {
    for (const Question* question : questions) probes.push_back(question->probe);
  }
  if (source.problem() || probes.empty()) return {};
  auto calls = source.node().kind->encode_guess(probes, *source.schema());
  if (!calls) return {};
  std::size_t searches = 0;
  for (const Call& call : *calls) searches += call.searches;
  return searches <= most_searches ? std::move(*calls) : std::vector<Call>();
}

}  // namespace

std::vector<Call> guess_first_calls(std::string_view request, const Config& config,
                                    std::size_t node, std::size_t room, NodeMemory* memory) {
  const NodeConfig& settings = config.nodes[node];
  if (request.size() > longest_request || !allows_guess(settings)) return {};
  auto json = parse_json(request, reason::invalid_request, "The request");
  if (!json) return {};
  Complaint complaint{reason::invalid_request};
  const Input input(*json, "request", complaint);
  Mentions mentions;
  const CountRequest read = read_count_request(input, config, mentions);
  // Counting entities reads their ids, in ways that depend on how they are stored.
  if (read.entity) return {};
  auto schema = likely_schema(settings, read, mentions);
  if (!schema) return {};

  NetworkTypes types;
  const NetworkTypes none;
  const Vocabulary vocabulary(settings, *schema, none);
  CountJob job(input, config);
  for (const auto& [name, mention] : job.mentions) vocabulary.find(name).add_to(types[name]);
  if (job.check(types)) return {};
  Source source(node, settings, room);
  source.restart(std::make_shared<const Schema>(std::move(*schema)), types, memory);
  job.reset(types, config.nodes.size());
  job.start(source);
  return encode_first_round(source);
}

}  // namespace crosstally
