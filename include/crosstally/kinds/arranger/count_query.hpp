#pragma once

#include "crosstally/kinds/kind.hpp"
#include "crosstally/reply/document.hpp"

// The GraphQL that counts, and its reading.
namespace crosstally::arranger {

inline constexpr BucketShape bucket_shape{
    .list = "buckets", .key = "key", .count = "doc_count", .label = "key_as_string"};

// One call, unless the probes need more aliases than a node allows.
Result<std::vector<Call>> write_counts(std::span<const Probe> probes, const Schema& schema,
                                       std::string_view document_type);

// `data` is the document type's member of the reply.
Decoded<std::vector<Answer>> read_counts(std::span<const Probe> probes, const Schema& schema,
                                         Document& document, Value data);

}  // namespace crosstally::arranger
