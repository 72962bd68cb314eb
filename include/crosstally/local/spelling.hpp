#pragma once

#include <optional>
#include <string_view>

// Values as people and spreadsheets write them.
namespace crosstally::local {

std::string_view trim(std::string_view text);

// Empty, "NA", "'--", "[Not Available]" and the like, which stand for no value among numbers, dates
// and booleans.
bool is_placeholder(std::string_view text);

// The dollar, euro, pound or yen sign in the text, if there is one.
std::string_view currency_sign(std::string_view text);

// With `decimal` as the decimal mark. The other mark, a blank or an apostrophe may group thousands,
// and a currency sign is passed over.
std::optional<double> read_number(std::string_view text, char decimal);

// Digits that reading as a number would damage, such as 007 or a card number.
bool is_identifier(std::string_view text);

// ISO 8601, or a day with a four-digit year, its month as a number or an English name, and perhaps
// a time. `day_first` decides 01/02/2024; 01.02.2024 always has the day first.
std::optional<double> read_date(std::string_view text, bool day_first);

// Also a year or month alone, 20240131, and milliseconds since 1970.
std::optional<double> read_declared_date(std::string_view text, bool day_first);

// "true" and "false" in any case. A declared boolean may also be yes, no, y, n, t, f, 1 or 0.
std::optional<bool> read_boolean(std::string_view text, bool declared);

}  // namespace crosstally::local
