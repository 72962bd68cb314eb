#include "crosstally/local/raw_column.hpp"

#include <cmath>

#include "crosstally/base/dates.hpp"
#include "crosstally/base/limits.hpp"
#include "crosstally/local/spelling.hpp"

namespace crosstally::local {
namespace {

bool differ_in_closing_zeros(std::string_view left, std::string_view right) {
  if (left.size() > right.size()) std::swap(left, right);
  return left != right && right.starts_with(left) &&
         right.find_first_not_of("0.,", left.size()) == std::string_view::npos;
}

class ValueReader {
 public:
  ValueReader(const RawColumn& raw, Notation notation, const Dialect& dialect, Reading& reading)
      : raw_(raw), notation_(notation), dialect_(dialect), reading_(reading) {}

  // Gives the code that a raw value or list has in the reading.
  Code read(Code code) {
    if (raw_.column.is_list(code))
      return reading_.column.add_list(raw_.column, code, reading_.codes);
    const std::string_view text = trim(raw_.column.text(code));
    if (is_placeholder(text)) return no_value;
    const std::optional<double> value = value_of(text);
    if (!value) {
      if (reading_.misfits++ == 0) reading_.first_misfit = code;
      return no_value;
    }
    ++reading_.understood;
    if (notation_.type == FieldType::boolean)
      return reading_.column.add_text(*value != 0 ? "true" : "false");
    const Code typed = reading_.column.add_number(*value);
    if (notation_.type == FieldType::number) check_number(code, text, *value, typed);
    return typed;
  }

 private:
  bool has_json_numbers() const { return (raw_.forms & RawColumn::number) != 0; }

  std::optional<double> value_of(std::string_view text) {
    if (notation_.type == FieldType::boolean) return read_boolean(text, !notation_.is_inferred);
    return notation_.type == FieldType::number ? number_of(text) : instant_of(text);
  }

  std::optional<double> number_of(std::string_view text) {
    reading_.depends_on_notation |= has(text, ".") || has(text, ",");
    // Dollars and euros do not add up.
    const std::string_view sign = currency_sign(text);
    if (reading_.currency.empty()) reading_.currency = sign;
    if (!sign.empty() && sign != reading_.currency) return {};
    if (notation_.is_inferred && raw_.forms != RawColumn::number && is_identifier(text)) return {};
    return read_number(text, notation_.is_european ? ',' : '.');
  }

  std::optional<double> instant_of(std::string_view text) {
    const bool has_year_first = is_integer_text(text.substr(0, 4));
    reading_.depends_on_notation |= !has_year_first;
    if (notation_.is_inferred) return read_date(text, notation_.is_european);
    auto instant = has_json_numbers() ? parse_number(text) : std::nullopt;
    if (instant && dialect_.to_instant) instant = dialect_.to_instant(raw_.name, *instant);
    if (!instant) instant = read_declared_date(text, notation_.is_european);
    if (!instant || *instant < earliest_instant || *instant > latest_instant) return {};
    return std::floor(*instant);
  }

  void check_number(Code code, std::string_view text, double value, Code typed) {
    const bool is_huge = std::abs(value) > static_cast<double>(limits::count);
    if (reading_.first_too_long == no_value && is_huge && is_integer_text(text))
      reading_.first_too_long = code;
    if (reading_.first_fraction == no_value && (is_huge || value != std::floor(value)))
      reading_.first_fraction = code;

    if (typed >= reading_.sources.size()) {
      reading_.sources.resize(typed + 1, code);
    } else if (const Code earlier = reading_.sources[typed];
               reading_.first_twin == no_value && !has_json_numbers() &&
               differ_in_closing_zeros(text, trim(raw_.column.text(earlier)))) {
      reading_.first_twin = code;
      reading_.its_twin = earlier;
    }
  }

  const RawColumn& raw_;
  Notation notation_;
  const Dialect& dialect_;
  Reading& reading_;
};

}  // namespace

Reading& RawColumn::read_as(Notation notation, const Dialect& dialect) {
  Reading& reading = readings[notation];
  // The forms decide how a value is read, so a new one starts the reading again.
  if (reading.forms != forms) reading = {.forms = forms};
  ValueReader reader(*this, notation, dialect, reading);
  while (reading.codes.size() < column.end() && reading.misfits < Reading::most_misfits) {
    reading.codes.push_back(reader.read(static_cast<Code>(reading.codes.size())));
  }
  for (; reading.fits() && reading.rows < column.rows(); ++reading.rows) {
    const auto row = static_cast<Row>(reading.rows);
    reading.column.set(row, reading.codes[column.at(row)]);
  }
  return reading;
}

}  // namespace crosstally::local
