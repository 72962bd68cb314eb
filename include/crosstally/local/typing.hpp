#pragma once

#include <functional>

#include "crosstally/local/domain.hpp"
#include "crosstally/local/raw_table.hpp"

namespace crosstally::local {

// What is known about how a raw table's values are written.
struct Dialect {
  std::optional<bool> decimal_comma;
  std::optional<bool> day_first;
  bool has_semicolons = false;  // such a sheet may well mean a thousand by 1.000
  // One row says little, so an event's new fields take the type of their JSON values.
  bool is_event = false;
  // Turns a JSON number in a date field into milliseconds, where it may be something else.
  std::function<double(std::string_view field, double number)> to_instant;
};

struct TypedColumn {
  Field field;
  Column column;
};

// The same cells with each value as text, spelt as the key of its bucket.
Column as_keywords(const Column& column, const Field& field);

// Gives `typed` the narrowest type that also holds the values of `known`.
void widen(TypedColumn& typed, const Field& known);

// Gives the fields of one raw table their types. Each distinct value is read once.
class ColumnTyper {
 public:
  ColumnTyper(RawTable& raw, const Dialect& dialect) : raw_(raw), dialect_(dialect) {}

  // Reads a field as `field`'s type, or infers one if that is `guessed`. May empty `written`.
  Result<TypedColumn> type(RawColumn& written, Field field, bool declared);

  // Remarks on fields that became keywords because of a few odd values.
  Strings& warnings() { return warnings_; }

 private:
  struct Reading;

  Reading read(const RawColumn& written, FieldType type, bool inferring, bool other) const;
  Result<Reading> read_either_way(const RawColumn& written, FieldType type, bool inferring);
  std::optional<bool> habit_of_file(FieldType type);
  Result<Reading> infer(const RawColumn& written, Field& field);
  MaybeProblem check_numbers(const RawColumn& written, const Reading& reading, Field& field,
                             bool declared) const;
  Problem fault(const RawColumn& written, Code value, std::string_view cause) const;

  RawTable& raw_;
  const Dialect& dialect_;
  std::map<FieldType, std::optional<bool>> habits_;
  Strings warnings_;
};

}  // namespace crosstally::local
