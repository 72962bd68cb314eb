#pragma once

#include "crosstally/served/coarse_stats.hpp"
#include "crosstally/served/disclosure.hpp"

namespace crosstally::served {

// What the operator chose.
struct Settings {
  Thresholds thresholds;
  bool records = false;
  std::optional<std::string> person;  // absent to guess, and empty if each row is a person
  std::optional<Strings> fields;      // absent for all
};

// Reads `{below, roundTo, records, person, fields}`.
Result<Settings> read_settings(std::string_view json, const local::Catalog& catalog);

struct OfferedField {
  bool is_identifier = false;  // no filter may name one of its values
  NumberSpan span;             // of a number or date
};

// What a node lets its clients ask about one version of the file.
struct Offer {
  Offer(local::Index& index, const Settings& settings, const Selection& all);

  // For the operator, as `OfferReport` in web/cli/serve/counter.ts.
  std::string report(local::Index& index) const;

  bool records;
  std::string person;
  Disclosure disclosure;
  std::map<std::string, OfferedField, std::less<>> fields;
  Strings rare_fields;  // kept back, since even the name of a field may be about one person
};

// Those of the rows that have a value in the column.
Selection rows_with_value(const Column& column, const Selection& rows);

}  // namespace crosstally::served
