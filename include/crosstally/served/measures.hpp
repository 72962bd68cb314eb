// What a node says of one field of some rows. Each writes the members of one answer.
#pragma once

#include "crosstally/reply/document.hpp"
#include "crosstally/served/offer.hpp"

namespace crosstally::served {

struct Measured {
  local::FieldView view;
  NumberSpan span;
  const Selection& rows;
  const Disclosure& disclosure;
};

// Buckets are in the order of their shown counts, as that of the true ones would say more.
void write_values(const Measured& measured, JsonText& out);
void write_distinct(const Measured& measured, JsonText& out);
void write_number_stats(const Measured& measured, JsonText& out);
MaybeProblem write_intervals(const Measured& measured, double interval, JsonText& out);
// `ranges` is a list of `{from, to}`, either of which may be absent.
void write_ranges(const Measured& measured, Value ranges, JsonText& out);

}  // namespace crosstally::served
