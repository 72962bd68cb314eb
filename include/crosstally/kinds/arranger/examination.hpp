// The request that takes a call's place after a check has failed: see checks.hpp. It answers no
// probe, and ends in an amended schema.
#pragma once

#include "crosstally/kinds/arranger/field_uses.hpp"
#include "crosstally/kinds/arranger/query.hpp"

namespace crosstally::arranger {

enum class Examination : std::uint8_t { none, fields, spelling, version, witness };

Examination examination_due(const FieldUses& uses, const Schema& schema);

void write_examination(Examination examination, const FieldUses& uses, const Schema& schema,
                       std::string_view document_type, Call& call);

Failure read_examination(Examination examination, const FieldUses& uses, const Schema& schema,
                         const Results& results);

}  // namespace crosstally::arranger
