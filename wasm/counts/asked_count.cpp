#include "crosstally/counts/asked_count.hpp"

namespace crosstally {
namespace {

// A list of values stands for their number.
Bounds bounds_of(const Question& question) {
  const Answer* answer = question.answer();
  if (!answer) return Bounds::at_least(0);
  if (question.probe.measure != Measure::terms) return answer->count_bounds();
  Count values = 0;
  for (const Bucket bucket : answer->buckets) {
    const bool is_hidden = bucket.count == 0 && answer->hidden_from(bucket.key) > 0;
    if (bucket.key != missing_key && !is_hidden) ++values;
  }
  return answer->is_cut() || answer->is_masked() ? Bounds::at_least(values)
                                                 : Bounds::exactly(values);
}

}  // namespace

Bounds AskedCount::sum(int sign) const {
  Bounds sum;
  for (const auto [question, weight] : terms_) {
    for (int times = weight * sign; times > 0; --times) sum += bounds_of(*question);
  }
  return sum;
}

Bounds AskedCount::bounds() const {
  const Bounds added = sum(1);
  const Bounds taken = sum(-1);
  const auto less = [](Count from, Count by) { return from - std::min(from, by); };
  const Bounds count{less(added.least, taken.most),
                     added.most == Bounds::unbounded ? added.most : less(added.most, taken.least)};
  return terms_.size() > 1 ? conceal(count) : count;
}

Bounds AskedCount::conceal(Bounds count) const {
  Masking masking;
  for (const Term& term : terms_) {
    if (const Answer* answer = term.question->answer()) masking.add(answer->masking);
  }
  return masking.conceal(count);
}

bool AskedCount::is_waiting() const {
  return std::ranges::any_of(terms_, [](const Term& term) { return term.question->is_waiting(); });
}

bool AskedCount::is_contradicted() const { return sum(1).most < sum(-1).least; }

void AskedCount::explain(Causes& causes) const {
  if (bounds().is_exact()) return;
  for (const Term& term : terms_) causes.add_doubt(*term.question, *node_);
}

}  // namespace crosstally
