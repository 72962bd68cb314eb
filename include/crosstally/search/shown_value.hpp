#pragma once

#include "crosstally/translate/node_field.hpp"

namespace crosstally {

// A record's value or list of values as the caller should see it: in the network's values and unit,
// and with an integer as text if JavaScript would round it. Null if it means no value.
Json shown_value(Json stored, const NodeField& field);

}  // namespace crosstally
