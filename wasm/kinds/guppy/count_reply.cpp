#include <cmath>

#include "crosstally/kinds/guppy/counts.hpp"
#include "crosstally/kinds/guppy/tiers.hpp"
#include "crosstally/kinds/replies.hpp"

namespace crosstally::guppy {
namespace {

bool is_masked_count(Value count) { return count.text() == "-1"; }

// Whether a check of the label, if the request had one, found records that the label did not.
bool is_label_wrong(Value aliases) {
  if (aliases[found_by_label]["_totalCount"].count() != 0) return false;
  const Value witness = aliases[found_without_label];
  for (const Value field : witness["field"]["histogram"].first()["missingFields"]) {
    if (field["count"].count() > 0) return true;
  }
  for (const Value field : witness) {
    const auto values = field["_totalCount"].count();
    if (values && values < witness["_totalCount"].count()) return true;
  }
  return false;
}

// Reads one probe's aliases. It reads on past a fault, and keeps the first.
class AnswerReader {
 public:
  AnswerReader(const Probe& probe, std::size_t position, const Node& node, Document& document)
      : probe_(probe), position_(position), node_(node), document_(document) {}

  Decoded<Answer> read() {
    if (probe_.measure == Measure::terms) {
      read_values();
    } else if (probe_.measure == Measure::stats) {
      read_summary();
    } else if (probe_.measure == Measure::histogram) {
      read_histogram();
    } else {
      answer_.readable = read_count(part::records);
    }
    if (failure_) return std::move(*failure_);
    return std::move(answer_);
  }

 private:
  using ShownValues = std::map<std::string, Shown, std::less<>>;

  void fail(Failure failure) {
    if (!failure_) failure_ = std::move(failure);
  }

  Value find(std::string_view name, bool is_excess, bool is_readable) const {
    return document_
        .root()["data"]["_aggregation"][Alias{position_, name, is_excess, is_readable}.name()];
  }

  // What was asked of the probe's field, however deep that is nested.
  Value measured(bool is_excess, bool is_readable) const {
    Value field = find(part::measure, is_excess, is_readable);
    while (field["field"]) field = field["field"];
    return field;
  }

  bool is_all_readable() const { return node_.notes().is_all_readable; }

  void note_mask() {
    if (!is_all_readable()) return;
    fail(amendment(wrong_shape("the count of the readable records"), &Notes::is_all_readable,
                   false));
  }

  Shown total_of(std::string_view name, bool is_excess) {
    const Value all = find(name, is_excess, false)["_totalCount"];
    if (is_masked_count(all)) note_mask();
    const auto readable = find(name, is_excess, !is_all_readable())["_totalCount"].count();
    if (!readable || (!all.count() && !is_masked_count(all))) fail(wrong_shape("a _totalCount"));
    return {all.count(), readable.value_or(0)};
  }

  // Returns the readable part.
  Count read_count(std::string_view name) {
    auto filter = write_difference(counted_by(probe_), node_);
    if (!filter) {
      // The values were listed, but the node will not tell how many records have none.
      answer_.hidden = Bounds::unbounded;
      return 0;
    }
    const Shown whole = total_of(name, false);
    const Shown excess = filter->excess.is_null() ? Shown() : total_of(name, true);
    const Proven proven = prove(whole, excess, node_.settings.limit);
    answer_.count = proven.count;
    answer_.hidden = proven.hidden;
    return proven.readable;
  }

  BucketList take_list(bool is_excess, bool is_readable) {
    auto list = document_.take_buckets(measured(is_excess, is_readable)["values"]);
    if (!list) fail(wrong_shape("a list of values"));
    return list ? std::move(*list) : BucketList();
  }

  // No value is listed for 0 records, so a 0 is what the reply's reader made of -1.
  ShownValues values_of(bool is_excess) {
    ShownValues values;
    for (const Bucket bucket : take_list(is_excess, false)) {
      if (bucket.count == 0) note_mask();
      values[std::string(bucket.key)] = {
          bucket.count > 0 ? std::optional(bucket.count) : std::nullopt,
          is_all_readable() ? bucket.count : 0};
    }
    if (is_all_readable()) return values;
    for (const Bucket bucket : take_list(is_excess, true)) {
      values[std::string(bucket.key)].readable = bucket.count;
    }
    return values;
  }

  // Guppy reads numbers as doubles, so two long ones may reach us as one.
  std::string number_key(std::string_view key) {
    const auto number = parse_number(key);
    if (!number) fail(wrong_shape("a number as a key"));
    if (std::abs(number.value_or(0)) > static_cast<double>(limits::count)) {
      fail(cannot("list numbers of more than 53 bits"));
    }
    return format_number(as_written(number.value_or(0), node_.field(probe_.field)));
  }

  // Guppy counts a record twice for a number that it holds twice, and no reply tells whether one
  // does. Under a mask, only the readable records are counted.
  void refuse_number_lists() {
    const Shown records = total_of(part::records, false);
    const auto values = measured(false, !records.all)["histogram"].first()["count"].count();
    if (!values) fail(wrong_shape("the count of a number's values"));
    if (values <= records.all.value_or(records.readable)) return;
    fail(cannot(concat({"count the records by each value of ", quote(probe_.field),
                        ", which holds lists of numbers"})));
  }

  void read_values() {
    const bool is_difference = !write_filter(probe_.scope->filter, node_);
    const bool is_numeric = node_.field(probe_.field).is_numeric();
    if (is_numeric) refuse_number_lists();
    ShownValues excess = is_difference ? values_of(true) : ShownValues();
    for (const auto& [stored, whole] : values_of(false)) {
      const Proven proven =
          prove(whole, is_difference ? excess[stored] : Shown(), node_.settings.limit);
      if (proven.count == 0 && proven.hidden == 0) continue;
      const std::string key = is_numeric ? number_key(stored) : stored;
      answer_.buckets.add(key, proven.count);
      if (proven.hidden > 0) answer_.hidden_by_value[key] = proven.hidden;
    }
    read_count(part::missing);
  }

  Stats stats_of(bool is_readable) {
    const auto stats =
        read_stats(measured(false, is_readable)["histogram"].first(), node_.field(probe_.field));
    if (!stats) fail(wrong_shape("the stats of a number"));
    return stats.value_or(Stats());
  }

  void read_summary() {
    const Shown records = total_of(part::records, false);
    const Stats all = stats_of(false);
    if (node_.field(probe_.field).has_children() && all.count < records.readable) {
      fail(cannot("measure a nested field in this version"));
    }
    // Guppy's histograms are not masked, and a bucket counts all the values of its records.
    const bool is_plain = is_all_readable() && records.all == all.count;
    answer_.histograms = is_plain ? Histograms::whole_intervals : Histograms::none;
    answer_.stats = records.all ? all : stats_of(true);
    if (records.all) return;
    // The hidden records are few, but each may hold a list.
    const Count hidden_values = all.count - std::min(all.count, answer_.stats.count);
    answer_.hidden = std::max(prove(records, {}, node_.settings.limit).hidden, hidden_values);
  }

  void read_histogram() {
    const Value buckets = measured(false, false)["histogram"];
    if (!buckets.is_array()) fail(wrong_shape("a histogram"));
    for (const Value bucket : buckets) {
      const auto count = bucket["count"].count();
      if (!count) return fail(wrong_shape("the count of a bucket"));
      if (*count > 0) answer_.buckets.add(bucket["key"].first().text(), *count);
    }
  }

  const Probe& probe_;
  std::size_t position_;
  const Node& node_;
  Document& document_;
  Answer answer_;
  MaybeFailure failure_;
};

}  // namespace

Decoded<std::vector<Answer>> read_counts(std::span<const Probe> probes, const Node& node,
                                         Document& document) {
  if (is_label_wrong(document.root()["data"]["_aggregation"])) {
    return amendment(wrong_shape("the records without a value"), &Notes::has_unknown_label, true);
  }
  std::vector<Answer> answers;
  for (const Probe& probe : probes) {
    auto answer = AnswerReader(probe, answers.size(), node, document).read();
    if (!answer) return std::move(answer.error());
    answers.push_back(std::move(*answer));
  }
  return answers;
}

}  // namespace crosstally::guppy
