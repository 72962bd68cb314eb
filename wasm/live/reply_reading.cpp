#include "crosstally/live/reply_reading.hpp"

#include <map>
#include <utility>

#include "crosstally/config/field_settings.hpp"
#include "crosstally/live/credentials.hpp"

namespace crosstally {
namespace {

bool has_numeric_keys(const BucketList& buckets) {
  for (const Bucket bucket : buckets) {
    if (!parse_number(bucket.key)) return false;
  }
  return true;
}

// Each part counted ids of its own, so their numbers add up, value by value.
void add_entities(const Answer& part, Answer& whole) {
  std::map<std::string_view, Count> sums;
  for (const Answer* each : {&part, &std::as_const(whole)}) {
    for (const Bucket bucket : each->buckets)
      sums[bucket.key] = sum_of(sums[bucket.key], bucket.count);
  }
  BucketList buckets;
  for (const auto& [key, count] : sums) buckets.add(key, count);
  whole.buckets = std::move(buckets);
  whole.count = sum_of(whole.count, part.count);
}

// The parts of a list come in any order. All but the buckets and a caveat is the first part's.
void add_answer(const CallItem& item, Answer answer) {
  std::optional<Answer>& whole = item.result->answer;
  if (item.result->failure) return;
  if (!whole) {
    whole = std::move(answer);
    return;
  }
  if (!item.is_later_part) std::swap(*whole, answer);
  if (item.probe.entity_id.empty()) {
    for (const Bucket bucket : answer.buckets) whole->buckets.add(bucket.key, bucket.count);
  } else {
    add_entities(answer, *whole);
  }
  if (answer.caveat) whole->caveat = std::move(answer.caveat);
}

}  // namespace

Decoded<Schema> read_discovery(const NodeConfig& node, int route, const Reply& reply,
                               const std::optional<Reply>& detail) {
  auto schema = node.kind->read_schema(route, reply);
  if (!schema) return schema;
  if (detail) {
    if (auto failure = node.kind->read_detail(route, *detail, *schema)) return std::move(*failure);
  }
  if (auto problem = check_field_settings(node, *schema)) return Failure(std::move(*problem));
  return schema;
}

MaybeFailure read_results(const NodeConfig& node, const Schema& schema, const Session& session,
                          const CallItems& items, const Reply& reply) {
  auto answers = node.kind->decode(probes_of(items), schema, reply);
  if (!answers) return std::move(answers.error());
  for (std::size_t i = 0; i < items.size(); ++i) {
    Answer& answer = (*answers)[i];
    if (items[i].probe.measure == Measure::histogram && !has_numeric_keys(answer.buckets)) {
      return Failure(
          {reason::invalid_reply, "A histogram in the reply has a key that is no number."});
    }
    answer.masking.add(node.masking);
    if (answer.caveat) {
      answer.caveat->message = presentable(answer.caveat->message, session.headers);
    }
  }
  for (std::size_t i = 0; i < items.size(); ++i) add_answer(items[i], std::move((*answers)[i]));
  return {};
}

}  // namespace crosstally
