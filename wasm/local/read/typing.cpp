#include "crosstally/local/typing.hpp"

#include "crosstally/local/spelling.hpp"

namespace crosstally::local {
namespace {

std::string misfit_cause(FieldType type) {
  const std::string_view cause =
      type == FieldType::boolean  ? "is not true or false."
      : type == FieldType::number ? "is not a number, or is not written like the others."
                                  : "is not a date with a four-digit year, such as 2024-01-31, or "
                                    "is not written like the others.";
  return concat({cause, " If it stands for no value, list it in the load option missing."});
}

// Whether a file's column has nothing to tell its type by. "None" alone is an answer, and a JSON
// string is meant as it is written.
bool holds_no_value(const RawColumn& written) {
  const Column& column = written.column;
  for (Code code = 1; code < column.end(); ++code) {
    if (column.is_list(code)) continue;
    const std::string_view text = trim(column.text(code));
    const bool is_mark =
        written.forms == RawColumn::cell && is_placeholder(text) && fold_case(text) != "none";
    if (!text.empty() && !is_mark) return false;
  }
  return true;
}

// The first raw value that two readings take differently.
Code first_difference(const RawColumn& written, const Reading& left, const Reading& right) {
  for (Code code = 1; code < written.column.end(); ++code) {
    if (written.column.is_list(code)) continue;
    if (left.column.text(left.codes[code]) != right.column.text(right.codes[code])) return code;
  }
  return no_value;
}

}  // namespace

Column as_keywords(const Column& column, const Field& field) {
  Column keywords;
  std::vector<Code> codes(column.end());
  for (Code code = 1; code < column.end(); ++code) {
    codes[code] = column.is_list(code) ? keywords.add_list(column, code, codes)
                                       : keywords.add_text(column.key(code, field));
  }
  for (Row row = 0; row < column.rows(); ++row) keywords.set(row, codes[column.at(row)]);
  return keywords;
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

std::vector<FieldType> ColumnTyper::types_to_try(const RawColumn& written,
                                                 const Field& field) const {
  std::vector<FieldType> types;
  if (!field.guessed) {
    if (field.is_numeric() || field.type == FieldType::boolean) types.push_back(field.type);
    return types;
  }
  // JSON says what its values are: "12" and "true" were meant as text. It has no dates.
  const auto has_form = [&](unsigned form) {
    return (written.forms & (form | RawColumn::cell)) != 0;
  };
  if (has_form(RawColumn::boolean)) types.push_back(FieldType::boolean);
  if (has_form(RawColumn::number)) types.push_back(FieldType::number);
  if (has_form(RawColumn::string) && !dialect_.is_event) types.push_back(FieldType::date);
  return types;
}

std::vector<Reading*> ColumnTyper::readings_of(RawColumn& written, FieldType type,
                                               bool is_inferred) const {
  const auto read = [&](bool is_european) {
    return &written.read_as({type, is_inferred, is_european}, dialect_);
  };
  const bool is_number = type == FieldType::number;
  if (is_number && (written.forms & RawColumn::number) != 0) return {read(false)};
  if (const auto told = is_number ? dialect_.decimal_comma : dialect_.day_first)
    return {read(*told)};
  Reading* usual = read(false);
  if (!usual->depends_on_notation) return {usual};
  return {usual, read(true)};
}

void ColumnTyper::read_ahead(RawColumn& written, const Field& field) const {
  for (const FieldType type : types_to_try(written, field))
    readings_of(written, type, field.guessed);
}

// The notation that the file's unambiguous columns agree on.
std::optional<bool> ColumnTyper::is_file_european(FieldType type) {
  if (const auto known = is_european_.find(type); known != is_european_.end()) return known->second;
  bool shows_usual = false;
  bool shows_european = false;
  for (RawColumn& written : raw_.fields()) {
    if (written.forms != RawColumn::cell && written.forms != RawColumn::string) continue;
    const std::vector<Reading*> readings = readings_of(written, type, true);
    shows_usual |= readings.front()->fits() && !readings.back()->fits();
    shows_european |= readings.back()->fits() && !readings.front()->fits();
  }
  return is_european_[type] =
             shows_usual == shows_european ? std::nullopt : std::optional(shows_european);
}

Result<Reading*> ColumnTyper::choose_reading(RawColumn& written, FieldType type, bool is_inferred) {
  const std::vector<Reading*> readings = readings_of(written, type, is_inferred);
  Reading* usual = readings.front();
  Reading* european = readings.back();
  if (usual == european || !usual->fits() || !european->fits())
    return usual->understood >= european->understood ? usual : european;

  const Code ambiguous = first_difference(written, *usual, *european);
  if (ambiguous == no_value) return usual;
  if (const auto is_european = is_file_european(type)) return *is_european ? european : usual;
  const bool is_number = type == FieldType::number;
  if (is_number && !dialect_.has_semicolons && has(written.column.text(ambiguous), "."))
    return usual;
  return fault(written, ambiguous,
               is_number ? "could hold a decimal mark or a thousands mark. Set the load option "
                           "decimal to \".\" or \",\"."
                         : "could have the day or the month first. Set the load option dateOrder "
                           "to \"day-first\" or \"month-first\".");
}

// A few values keep the column from being of `type`.
void ColumnTyper::note_near_miss(const RawColumn& written, const Reading& reading, FieldType type,
                                 Field& field) {
  const Code odd = reading.fits() ? reading.first_twin : reading.first_misfit;
  const std::string cause =
      reading.fits()
          ? concat({"would be the same number as ", quote(written.column.text(reading.its_twin))})
          : concat({"is not a ", type_name(type)});
  const std::string remark = fault(written, odd, cause + ", so the field is a keyword.").message;
  raw_.warn(remark);
  // Beside 007, the other digits are codes too.
  if (dialect_.is_event || type == FieldType::boolean ||
      (reading.misfits > 0 && is_identifier(trim(written.column.text(odd))))) {
    return;
  }
  field.near_miss = NearMiss{type, concat({remark,
                                           reading.fits() ? " Declare"
                                                          : " List the value in the load option "
                                                            "missing, or declare",
                                           " the field's type in domain.fields."})};
}

Result<TypedColumn> ColumnTyper::infer(RawColumn& written, Field field) {
  if (dialect_.is_event ? written.forms == 0 : holds_no_value(written)) {
    if (written.forms == RawColumn::cell && written.column.find_text("NA") != no_value) {
      raw_.warn(concat({quote(written.name), " holds only \"NA\", which was taken for no value."}));
    }
    return TypedColumn{std::move(field)};
  }
  const std::vector<FieldType> types = types_to_try(written, field);
  field.guessed = false;
  for (const FieldType type : types) {
    auto chosen = choose_reading(written, type, true);
    if (!chosen) return chosen.error();
    Reading& reading = **chosen;
    if (reading.understood == 0 || reading.first_too_long != no_value) continue;
    if (reading.fits() && reading.first_twin == no_value) {
      field.type = type;
      field.near_miss.reset();
      const bool is_whole = type == FieldType::number && reading.first_fraction == no_value;
      field.storage = is_whole ? Storage::int64 : Storage::unknown;
      return TypedColumn{std::move(field), std::exchange(reading.column, {})};
    }
    if (reading.misfits <= reading.understood && reading.misfits < Reading::most_misfits)
      note_near_miss(written, reading, type, field);
  }
  return TypedColumn{std::move(field), std::exchange(written.column, {})};
}

Result<TypedColumn> ColumnTyper::type(RawColumn& written, Field field, bool declared) {
  if (field.guessed) return infer(written, std::move(field));
  if (types_to_try(written, field).empty())
    return TypedColumn{std::move(field), std::exchange(written.column, {})};

  auto chosen = choose_reading(written, field.type, false);
  if (!chosen) return chosen.error();
  Reading& reading = **chosen;
  if (!reading.fits()) return fault(written, reading.first_misfit, misfit_cause(field.type));
  if (reading.first_too_long != no_value && field.storage != Storage::float64) {
    return fault(written, reading.first_too_long,
                 "has more digits than a number keeps. In domain.fields, declare the field a "
                 "keyword, or a double to round it.");
  }
  if (reading.first_fraction != no_value && field.is_integral()) {
    if (declared) {
      return fault(written, reading.first_fraction,
                   "is not a whole number that the field can hold.");
    }
    field.storage = Storage::unknown;
  }
  return TypedColumn{std::move(field), std::exchange(reading.column, {})};
}

}  // namespace crosstally::local
