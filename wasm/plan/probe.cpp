#include "crosstally/plan/probe.hpp"

#include <boost/hash2/siphash.hpp>
#include <cmath>

#include "crosstally/plan/hits.hpp"

namespace crosstally {
namespace {

constexpr std::size_t longest_print = 256;

// 128 bits. No fingerprint starts as this does.
std::string digest(std::string_view print) {
  boost::hash2::siphash_64 hash;
  hash.update(print.data(), print.size());
  const std::uint64_t first_half = hash.result();
  return concat({"#", format_count(first_half), "-", format_count(hash.result())});
}

}  // namespace

ScopePtr make_scope(Filter filter) {
  std::string print = fingerprint(filter);
  if (print.size() > longest_print) print = digest(print);
  return std::make_shared<const Scope>(Scope{std::move(filter), std::move(print)});
}

std::string probe_key(const Probe& probe) {
  // No UTF-8 text holds the byte that ends the field.
  const char measure = static_cast<char>('a' + static_cast<int>(probe.measure));
  std::string key = concat({{&measure, 1}, probe.field, "\xFF", probe.percents});
  if (probe.limit > 0) key.append("<").append(format_count(probe.limit));
  if (!probe.only.empty()) key += fingerprint(leaf(Op::terms, "", probe.only));
  if (probe.interval > 0) key.append("/").append(format_number(probe.interval));
  if (!probe.entity_id.empty()) key.append("@").append(probe.entity_id).append("\xFF");
  if (probe.entity_scope) key.append(probe.entity_scope->fingerprint).append("\xFF");
  if (probe.hits) key += dump(to_json(*probe.hits));
  key.append(calendar_name(probe.calendar)).append(" ").append(probe.scope->fingerprint);
  return key;
}

Stats& Stats::operator+=(const Stats& other) {
  if (other.count == 0) return *this;
  min = count == 0 ? other.min : std::min(min, other.min);
  max = count == 0 ? other.max : std::max(max, other.max);
  count = sum_of(count, other.count);
  sum += other.sum;
  return *this;
}

Stats Answer::proven_stats() const {
  const Count values = masking.bounds_of(stats.count).least;
  if (values == stats.count) return stats;
  if (values == 0) return {};
  const double share = static_cast<double>(values) / static_cast<double>(stats.count);
  return {values, stats.min, stats.max, stats.sum * share};
}

Count Answer::hidden_from(std::string_view value) const {
  const auto found = hidden_by_value.find(value);
  return found == hidden_by_value.end() ? 0 : found->second;
}

bool Answer::offers_histogram(double interval) const {
  if (histograms != Histograms::whole_intervals) return histograms == Histograms::any;
  return interval >= 1 && interval <= INT32_MAX && interval == std::floor(interval);
}

void Answer::keep(std::unique_ptr<Hits> found) {
  hits_bytes = found->body.size() + found->document.bytes() + found->rows.size() * sizeof(Value);
  hits = std::move(found);
}

}  // namespace crosstally
