#include "crosstally/local/typing.hpp"

#include <cmath>

#include "crosstally/base/dates.hpp"
#include "crosstally/base/limits.hpp"
#include "crosstally/local/spelling.hpp"

namespace crosstally::local {

// A field's distinct values, read as one type in one of its two spellings. The `other` spelling
// has a decimal comma, or the day first.
struct ColumnTyper::Reading {
  std::vector<double> values;  // by code; NaN for none
  std::size_t understood = 0;
  std::size_t misfits = 0;
  Code first_misfit = no_value;

  bool fits() const { return misfits == 0; }
};

namespace {

// Reading stops here: the field is plainly of another type.
constexpr std::size_t many_misfits = 8;

std::string_view expectation(FieldType type) {
  if (type == FieldType::boolean) return "is not true or false.";
  if (type == FieldType::number) return "is not a number, or is not written like the others.";
  return "is not a date with a four-digit year, such as 2024-01-31, or is not written like the "
         "others.";
}

// `add` puts what one distinct value becomes into the new column, and gives its code there.
template <class Add>
Column recode(const Column& written, Add add) {
  Column typed;
  std::vector<Code> codes(written.end());
  written.each_distinct([&](Code code) { codes[code] = add(code, typed); });
  std::vector<Code> members;
  for (const Code list : written.lists()) {
    members.clear();
    written.each_value(list, [&](Code code) {
      if (codes[code] != no_value) members.push_back(codes[code]);
    });
    codes[list] = typed.add_list(members);
  }
  typed.pad(written.rows());
  for (Row row = 0; row < written.rows(); ++row) typed.set(row, codes[written.at(row)]);
  return typed;
}

}  // namespace

Column as_keywords(const Column& column, const Field& field) {
  return recode(column,
                [&](Code value, Column& to) { return to.add_text(column.key(value, field)); });
}

void widen(TypedColumn& typed, const Field& known) {
  if (typed.field.type != known.type) {
    typed.column = as_keywords(typed.column, typed.field);
    typed.field.type = FieldType::keyword;
  }
  if (typed.field.storage != known.storage) typed.field.storage = Storage::unknown;
}

Problem ColumnTyper::fault(const RawColumn& written, Code value, std::string_view cause) const {
  Row row = 0;
  for (bool found = false; !found && row < written.column.rows(); ++row) {
    written.column.each_value(written.column.at(row), [&](Code held) { found |= held == value; });
  }
  return raw_.fault_at(raw_.place_of(row - 1), concat({quote(written.column.text(value)), " in ",
                                                       quote(written.name), " ", cause}));
}

ColumnTyper::Reading ColumnTyper::read(const RawColumn& written, FieldType type, bool inferring,
                                       bool other) const {
  const bool has_json_numbers = (written.forms & RawTable::number) != 0;
  std::string_view currency;
  const auto read_value = [&](std::string_view text) -> std::optional<double> {
    if (type == FieldType::boolean) return read_boolean(text, !inferring);
    if (type == FieldType::number) {
      // Dollars and euros do not add up.
      const std::string_view sign = currency_sign(text);
      if (currency.empty()) currency = sign;
      if (!sign.empty() && sign != currency) return {};
      return inferring && written.forms != RawTable::number && is_identifier(text)
                 ? std::nullopt
                 : read_number(text, other ? ',' : '.');
    }
    if (inferring) return read_date(text, other);
    auto instant = has_json_numbers ? parse_number(text) : std::nullopt;
    if (instant && dialect_.to_instant) instant = dialect_.to_instant(written.name, *instant);
    if (!instant) instant = read_declared_date(text, other);
    if (!instant || *instant < earliest_instant || *instant > latest_instant) return {};
    return std::floor(*instant);
  };

  Reading reading;
  for (Code code = 1; code < written.column.end() && reading.misfits < many_misfits; ++code) {
    reading.values.resize(code + 1, NAN);
    const std::string_view text = trim(written.column.text(code));
    if (written.column.is_list(code) || is_placeholder(text)) continue;
    if (const auto value = read_value(text)) {
      reading.values[code] = *value;
      ++reading.understood;
    } else if (reading.misfits++ == 0) {
      reading.first_misfit = code;
    }
  }
  return reading;
}

// The spelling that the file's unambiguous fields agree on.
std::optional<bool> ColumnTyper::habit_of_file(FieldType type) {
  if (const auto known = habits_.find(type); known != habits_.end()) return known->second;
  bool shows_usual = false;
  bool shows_other = false;
  for (const RawColumn& written : raw_.fields()) {
    if (written.forms != RawTable::cell && written.forms != RawTable::string) continue;
    const bool fits_usual = read(written, type, true, false).fits();
    const bool fits_other = read(written, type, true, true).fits();
    shows_usual |= fits_usual && !fits_other;
    shows_other |= fits_other && !fits_usual;
  }
  return habits_[type] = shows_usual == shows_other ? std::nullopt : std::optional(shows_other);
}

Result<ColumnTyper::Reading> ColumnTyper::read_either_way(const RawColumn& written, FieldType type,
                                                          bool inferring) {
  const bool is_number = type == FieldType::number;
  if (type == FieldType::boolean || (is_number && (written.forms & RawTable::number) != 0)) {
    return read(written, type, inferring, false);
  }
  if (const auto told = is_number ? dialect_.decimal_comma : dialect_.day_first) {
    return read(written, type, inferring, *told);
  }
  Reading usual = read(written, type, inferring, false);
  Reading other = read(written, type, inferring, true);
  if (!usual.fits() || !other.fits()) {
    return usual.understood >= other.understood ? std::move(usual) : std::move(other);
  }
  Code doubtful = 1;
  while (doubtful < usual.values.size() &&
         !std::islessgreater(usual.values[doubtful], other.values[doubtful])) {
    ++doubtful;
  }
  if (doubtful >= usual.values.size()) return usual;
  if (const auto habit = habit_of_file(type)) return *habit ? std::move(other) : std::move(usual);
  if (is_number && !dialect_.has_semicolons && has(written.column.text(doubtful), "."))
    return usual;
  return fault(written, doubtful,
               is_number ? "could hold a decimal mark or a thousands mark. Load with decimal set "
                           "to \".\" or \",\", or declare the field a keyword."
                         : "could have the day or the month first. Load with dateOrder set to "
                           "\"day-first\" or \"month-first\", or write it as 2024-01-31.");
}

Result<ColumnTyper::Reading> ColumnTyper::infer(const RawColumn& written, Field& field) {
  for (const FieldType type : {FieldType::boolean, FieldType::number, FieldType::date}) {
    // JSON says what its values are: "12" and "true" were meant as text. It has no dates.
    const unsigned form = type == FieldType::boolean  ? RawTable::boolean
                          : type == FieldType::number ? RawTable::number
                          : dialect_.is_event         ? 0
                                                      : RawTable::string;
    if ((written.forms & (form | RawTable::cell)) == 0) continue;
    auto reading = read_either_way(written, type, true);
    if (!reading) return reading;
    if (reading->fits() && reading->understood > 0) {
      field.type = type;
      field.storage = type == FieldType::number ? Storage::int64 : Storage::unknown;
      return reading;
    }
    if (reading->misfits < std::min(many_misfits, reading->understood)) {
      const std::string cause =
          concat({"is not a ", type_name(type), ", so the field is a keyword."});
      warnings_.push_back(fault(written, reading->first_misfit, cause).message);
    }
  }
  return Reading();
}

MaybeProblem ColumnTyper::check_numbers(const RawColumn& written, const Reading& reading,
                                        Field& field, bool declared) const {
  for (Code code = 1; code < reading.values.size(); ++code) {
    const double value = reading.values[code];
    if (std::abs(value) > static_cast<double>(limits::count) &&
        is_integer_text(written.column.text(code)) && field.storage != Storage::float64) {
      return fault(written, code,
                   "has more digits than a number keeps. Declare the field a keyword, or a double "
                   "to round it.");
    }
    if (!field.is_integral() || std::isnan(value)) continue;
    if (value == std::floor(value) && std::abs(value) <= static_cast<double>(limits::count))
      continue;
    if (declared) return fault(written, code, "is not a whole number that the field can hold.");
    field.storage = Storage::unknown;
  }
  return {};
}

Result<TypedColumn> ColumnTyper::type(RawColumn& written, Field field, bool declared) {
  const bool inferring = field.guessed;
  if (written.forms != 0) field.guessed = false;
  const auto is_textual = [&] {
    return field.type == FieldType::keyword || field.type == FieldType::text;
  };
  auto reading = inferring      ? infer(written, field)
                 : is_textual() ? Reading()
                                : read_either_way(written, field.type, false);
  if (!reading) return reading.error();
  if (!reading->fits()) return fault(written, reading->first_misfit, expectation(field.type));
  if (field.type == FieldType::number) {
    if (MaybeProblem problem = check_numbers(written, *reading, field, declared)) {
      if (!inferring) return *problem;
      field.type = FieldType::keyword;
      field.storage = Storage::unknown;
    }
  }
  if (is_textual()) return TypedColumn{std::move(field), std::exchange(written.column, {})};
  Column column = recode(written.column, [&](Code code, Column& to) {
    const double value = reading->values[code];
    if (std::isnan(value)) return no_value;
    return field.type == FieldType::boolean ? to.add_text(value != 0 ? "true" : "false")
                                            : to.add_number(value);
  });
  return TypedColumn{std::move(field), std::move(column)};
}

}  // namespace crosstally::local
