#pragma once

#include "crosstally/local/domain.hpp"
#include "crosstally/local/raw_table.hpp"

namespace crosstally::local {

struct TypedColumn {
  Field field;
  Column column;
  Column places;  // see list_places.hpp
};

// The same cells with each value as text, spelt as the key of its bucket.
Column as_keywords(const Column& column, const Field& field);

// Gives `typed` the narrowest type that also holds the values of `known`.
void widen(TypedColumn& typed, const Field& known);

// Gives the columns of one raw table their types.
class ColumnTyper {
 public:
  ColumnTyper(RawTable& raw, const Dialect& dialect) : raw_(raw), dialect_(dialect) {}

  // Does the part of `type` that needs no later rows.
  void read_ahead(RawColumn& written, const Field& field) const;

  // Reads a column as `field`'s type, or infers one if that is `guessed`. May empty `written`.
  Result<TypedColumn> type(RawColumn& written, Field field, bool declared);

 private:
  std::vector<FieldType> types_to_try(const RawColumn& written, const Field& field) const;
  // One reading, or two if nothing has said which notation the column uses.
  std::vector<Reading*> readings_of(RawColumn& written, FieldType type, bool is_inferred) const;
  Result<Reading*> choose_reading(RawColumn& written, FieldType type, bool is_inferred);
  std::optional<bool> is_file_european(FieldType type);

  Result<TypedColumn> infer(RawColumn& written, Field field);
  void note_near_miss(const RawColumn& written, const Reading& reading, FieldType type,
                      Field& field);
  Problem fault(const RawColumn& written, Code value, std::string_view cause) const;

  RawTable& raw_;
  const Dialect& dialect_;
  std::map<FieldType, std::optional<bool>> is_european_;
};

}  // namespace crosstally::local
