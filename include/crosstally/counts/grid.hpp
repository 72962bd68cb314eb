#pragma once

#include <string>

#include "crosstally/counts/request.hpp"
#include "crosstally/plan/probe.hpp"

// A histogram's buckets, numbered so that neighbours differ by one on every node.
namespace crosstally {

double bucket_index(const Interval& interval, double value);
double bucket_start(const Interval& interval, double index);

// Whether a double holds every edge exactly, as with 0.25 but not with 0.1.
bool has_exact_edges(const Interval& interval);

// Whether each bucket of `wide` is made of whole buckets of `fine`.
bool is_made_of(const Interval& wide, const Interval& fine);

// The bucket that a node's histogram names by its start.
double index_of_start(const Interval& interval, double start);

// How many buckets the values span. Infinite if neighbours cannot be told apart.
double bucket_span(const Interval& interval, const Stats& stats);

// The finest round interval that covers the values in at most `buckets`.
Interval round_interval(const Stats& stats, double buckets, FieldType type, bool integral);

// The filter that selects the bucket.
Filter histogram_filter(std::string_view field, const Interval& interval, double index);

// As a caller would write it.
Json interval_json(const Interval& interval);

}  // namespace crosstally
