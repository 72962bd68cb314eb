#include "crosstally/translate/network_type.hpp"

#include <bit>

namespace crosstally {
namespace {

constexpr unsigned bit(FieldType type) { return 1U << static_cast<unsigned>(type); }

}  // namespace

void NetworkType::add(FieldType type, bool guessed) { (guessed ? guessed_ : sure_) |= bit(type); }

void NetworkType::declare(FieldType type) {
  *this = {};
  add(type, false);
}

void NetworkType::add_unsettled(FieldType likely) { likely_ |= bit(likely); }

unsigned NetworkType::types() const {
  unsigned guesses = guessed_;
  if ((sure_ & bit(FieldType::date)) != 0) guesses &= ~bit(FieldType::number);
  if ((sure_ & (bit(FieldType::boolean) | bit(FieldType::text))) != 0) {
    guesses &= ~bit(FieldType::keyword);
  }
  return sure_ | guesses;
}

bool NetworkType::has_conflict() const { return std::popcount(types()) > 1; }

FieldType NetworkType::type() const {
  if (std::popcount(types()) != 1) return FieldType::keyword;
  return static_cast<FieldType>(std::countr_zero(types()));
}

std::optional<FieldType> NetworkType::numeric() const {
  for (const FieldType type : {FieldType::number, FieldType::date}) {
    if (((types() != 0 ? types() : likely_) & bit(type)) != 0) return type;
  }
  return {};
}

}  // namespace crosstally
