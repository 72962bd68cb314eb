// Finds the columns of a file that tell people or their things apart.
#pragma once

#include "crosstally/served/disclosure.hpp"

namespace crosstally::served {

// The field that seems to hold each row's person, by its name and how its values repeat. Empty if
// none does.
std::string guess_person(local::Index& index, const Selection& all);

// Whether a field is named like an id, and has values that few people share.
bool seems_identifier(local::FieldView view, const Selection& all, Count people);

}  // namespace crosstally::served
