#include "crosstally/config/mapping.hpp"

#include "crosstally/filter/loose.hpp"

namespace crosstally {

double Conversion::apply(double stored) const {
  // A statement of its own, so that no compiler fuses the product with the sum.
  const double scaled = stored * scale / divisor;
  return scaled + offset;
}

std::string Mapping::key_of(std::string_view spelling) const {
  return is_loose_ ? loose_form(spelling) : std::string(spelling);
}

void Mapping::set(Code code) {
  std::string key = key_of(code.spelling);
  codes_.insert_or_assign(std::move(key), std::move(code));
}

const Code* Mapping::find(std::string_view stored) const {
  const auto found = is_loose_ ? codes_.find(loose_form(stored)) : codes_.find(stored);
  return found == codes_.end() ? nullptr : &found->second;
}

Strings Mapping::values() const {
  Strings values;
  for (const auto& [key, code] : codes_) {
    if (code.value) values.push_back(*code.value);
  }
  sort_unique(values);
  return values;
}

Strings Mapping::missing() const {
  Strings spellings;
  for (const auto& [key, code] : codes_) {
    if (!code.value) spellings.push_back(code.spelling);
  }
  return spellings;
}

}  // namespace crosstally
