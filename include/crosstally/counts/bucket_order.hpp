#pragma once

#include "crosstally/counts/request.hpp"
#include "crosstally/merge/bucket_table.hpp"

namespace crosstally {

// Puts rows that are ranked by count in the order that a request asks for. `entry` may be null.
void order_rows(std::vector<BucketTable::Row>& rows, const BucketTable& table, BucketOrder order,
                const DictionaryEntry* entry);

}  // namespace crosstally
