#pragma once

#include <compare>
#include <functional>
#include <map>

#include "crosstally/base/text.hpp"
#include "crosstally/local/column.hpp"

namespace crosstally::local {

// What is known about how the values of a file or an event are written.
struct Dialect {
  std::optional<bool> decimal_comma;
  std::optional<bool> day_first;
  bool has_semicolons = false;  // such a sheet may well mean a thousand by 1.000
  // One row says little, so an event's new fields take the type of their JSON values.
  bool is_event = false;
  // Turns a JSON number in a date field into milliseconds, where it may be something else.
  std::function<double(std::string_view field, double number)> to_instant;
};

// One way to read a column.
struct Notation {
  FieldType type = FieldType::number;
  bool is_inferred = false;  // a declared type takes more spellings, such as "yes" for true
  bool is_european = false;  // a decimal comma, or the day first

  friend auto operator<=>(const Notation&, const Notation&) = default;
};

// A raw column read in one notation. The codes named `first_` are of raw values.
struct Reading {
  // Reading stops here: the column is plainly of another type.
  static constexpr std::size_t most_misfits = 8;

  Column column;                         // complete only while there is no misfit
  std::vector<Code> codes = {no_value};  // in `column`, by raw code
  std::size_t rows = 0;
  unsigned forms = 0;

  std::size_t understood = 0;
  std::size_t misfits = 0;
  Code first_misfit = no_value;
  Code first_fraction = no_value;  // not a whole number that a double holds exactly
  Code first_too_long = no_value;  // whole, with more digits than a double keeps
  // Two values that differ only in closing zeros, such as the codes 250.1 and 250.10.
  Code first_twin = no_value;
  Code its_twin = no_value;
  bool depends_on_notation = false;

  std::vector<Code> sources = {no_value};  // the first raw code of each number in `column`
  std::string_view currency;

  bool fits() const { return misfits == 0; }
};

// One field as it was written, before it has a type.
struct RawColumn {
  // How its values were written. A sheet's cells do not say what they are.
  enum Form : std::uint8_t { string = 1, number = 2, boolean = 4, cell = 8 };

  std::string name;
  Column column;
  unsigned forms = 0;

  Strings missing;        // the codes for no value, in lower case
  std::string separator;  // between the values of a list
  bool is_id = false;
  bool is_key = false;  // it holds the ids of another entity

  Column places;  // see list_places.hpp
  std::map<Notation, Reading> readings;

  // Reads what was added since the last call, each distinct value once. A load calls this as the
  // file arrives, so that little is left for its last step.
  Reading& read_as(Notation notation, const Dialect& dialect);
};

}  // namespace crosstally::local
