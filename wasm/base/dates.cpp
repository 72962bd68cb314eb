#include "crosstally/base/dates.hpp"

#include <array>
#include <chrono>
#include <cmath>

#include "crosstally/base/text.hpp"

namespace crosstally {
namespace {

using std::chrono::year_month_day;

year_month_day civil_date(int year, int month, int day) {
  return std::chrono::year(year) / month / day;
}

year_month_day civil_date(double instant) {
  const double day = std::floor(std::clamp(instant, earliest_instant, latest_instant) / day_ms);
  return std::chrono::sys_days(std::chrono::days(static_cast<int>(day)));
}

double midnight(year_month_day date) {
  return static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count()) * day_ms;
}

DateSpan whole_unit(double first, Calendar unit) {
  return {first, calendar_start(calendar_index(first, unit) + 1, unit) - 1};
}

class DateScanner {
 public:
  explicit DateScanner(std::string_view text) : rest_(text) {}

  bool is_finished() const { return rest_.empty() && valid_; }

  bool take(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  int digits(int count, int lowest, int highest) {
    int number = 0;
    for (int i = 0; i < count && valid_; ++i) {
      valid_ = !rest_.empty() && is_digit(rest_[0]);
      if (valid_) number = number * 10 + take_digit();
    }
    valid_ = valid_ && number >= lowest && number <= highest;
    return valid_ ? number : lowest;
  }

  // Milliseconds into the UTC day.
  int time_of_day() {
    int time = digits(2, 0, 23) * 3'600'000;
    if (take(':')) time += digits(2, 0, 59) * 60'000;
    if (take(':')) time += digits(2, 0, 59) * 1'000;
    if (take('.') || take(',')) {
      for (int unit = 100; !rest_.empty() && is_digit(rest_[0]); unit /= 10) {
        time += take_digit() * unit;
      }
    }
    const int sign = take('Z') ? 0 : take('+') ? 1 : take('-') ? -1 : 0;
    if (sign == 0) return time;
    int minutes = digits(2, 0, 23) * 60;
    if (take(':') || !rest_.empty()) minutes += digits(2, 0, 59);
    return time - sign * minutes * 60'000;
  }

 private:
  int take_digit() {
    const int digit = rest_[0] - '0';
    rest_.remove_prefix(1);
    return digit;
  }

  std::string_view rest_;
  bool valid_ = true;
};

std::string padded(unsigned number, std::size_t width) {
  const std::string digits = format_count(number);
  return std::string(width - std::min(width, digits.size()), '0') + digits;
}

}  // namespace

std::optional<DateSpan> parse_date(std::string_view text) {
  if (is_integer_text(text) && (text.size() != 4 || text[0] == '-')) {
    const auto instant = parse_number(text);
    return instant ? std::optional(DateSpan{*instant, *instant}) : std::nullopt;
  }
  DateScanner scanner(text);
  const int year = scanner.digits(4, 0, 9999);
  if (scanner.is_finished()) return whole_unit(midnight(civil_date(year, 1, 1)), Calendar::year);
  if (!scanner.take('-')) return {};
  const int month = scanner.digits(2, 1, 12);
  if (scanner.is_finished()) {
    return whole_unit(midnight(civil_date(year, month, 1)), Calendar::month);
  }
  if (!scanner.take('-')) return {};
  const auto date = civil_date(year, month, scanner.digits(2, 1, 31));
  if (!date.ok()) return {};
  if (scanner.is_finished()) return whole_unit(midnight(date), Calendar::day);
  if (!scanner.take('T') && !scanner.take(' ')) return {};
  const double instant = midnight(date) + scanner.time_of_day();
  if (!scanner.is_finished()) return {};
  return DateSpan{instant, instant};
}

std::optional<std::string> format_date(double instant, std::string_view pattern) {
  instant = std::clamp(instant, earliest_instant, latest_instant);
  const year_month_day date = civil_date(instant);
  const auto time = static_cast<unsigned>(instant - midnight(date));
  std::string text;
  bool quoted = false;
  while (!pattern.empty()) {
    const char c = pattern[0];
    const bool is_token = is_letter(c) && !quoted;
    const std::size_t run = is_token ? std::min(pattern.find_first_not_of(c), pattern.size()) : 1;
    pattern.remove_prefix(run);
    if (c == '\'') {
      quoted = !quoted;
    } else if (!is_token) {
      if (c != '[' && c != ']') text += c;
    } else if ((c == 'y' || c == 'u') && run == 4) {
      text += padded(static_cast<unsigned>(static_cast<int>(date.year())), run);
    } else if (c == 'S') {
      text += padded(time % 1000, 3).append(run, '0').substr(0, run);
    } else if (c == 'X') {
      text += 'Z';
    } else {
      const std::array parts = {static_cast<unsigned>(date.month()),
                                static_cast<unsigned>(date.day()), time / 3'600'000,
                                time / 60'000 % 60, time / 1000 % 60};
      const std::size_t part = std::string_view("MdHms").find(c);
      if (part == std::string_view::npos || run > 2) return {};
      text += padded(parts[part], run);
    }
  }
  return text;
}

std::string format_iso(double instant) {
  return format_date(instant, "yyyy-MM-dd'T'HH:mm:ss.SSSX").value_or("");
}

std::string_view calendar_name(Calendar unit) {
  constexpr std::array<std::string_view, 4> names = {"", "day", "month", "year"};
  return names[static_cast<std::size_t>(unit)];
}

double calendar_index(double instant, Calendar unit) {
  if (unit == Calendar::day) return std::floor(instant / day_ms);
  const year_month_day date = civil_date(instant);
  const double year = static_cast<int>(date.year());
  return unit == Calendar::year ? year : year * 12 + static_cast<unsigned>(date.month()) - 1;
}

double calendar_start(double index, Calendar unit) {
  if (unit == Calendar::day) return index * day_ms;
  const int months = static_cast<int>(unit == Calendar::year ? index * 12 : index);
  return midnight(civil_date(months / 12, months % 12 + 1, 1));
}

}  // namespace crosstally
