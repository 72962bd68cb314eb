#include "crosstally/counts/measured_records.hpp"

#include "crosstally/translate/localize.hpp"

namespace crosstally {

MeasuredRecords::MeasuredRecords(const Cohort& cohort, std::string_view name,
                                 const NodeField& field)
    : node_(&cohort.node()), scope_(cohort.scope()) {
  Filter coded = holds_missing_code(field);
  if (coded.is_nothing()) return;
  Source& source = cohort.source();
  if (!field.is_single_valued) {
    const ScopePtr mixed =
        source.narrow(source.narrow_locally(scope_, coded), negate(leaf(Op::missing, name)));
    lost_ = AskedCount(*node_, {{source.ask_optional({.scope = mixed})}});
  }
  scope_ = source.narrow_locally(scope_, negate(std::move(coded)));
}

void MeasuredRecords::explain(Causes& causes) const {
  if (!lost_) return;
  lost_->explain(causes);
  if (lost_->bounds().least > 0) causes.add(cause::codes_in_lists, *node_);
}

Stats converted_stats(const Stats& stored, const NodeField& field) {
  if (!field.converts() || stored.count == 0) return stored;
  const Conversion& conversion = field.mapping->conversion;
  const auto [min, max] = std::minmax({conversion.apply(stored.min), conversion.apply(stored.max)});
  // Each value has its own offset.
  const double offsets = conversion.offset * static_cast<double>(stored.count);
  return {stored.count, min, max, stored.sum * conversion.scale / conversion.divisor + offsets};
}

}  // namespace crosstally
