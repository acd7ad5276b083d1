#pragma once

#include "source.hpp"

namespace cartwright::detail {

/// Turns the stored numbers of a run into `run.count` values.
void convert(const ImageLayout& layout, const StoredRun& run, double* values);

/// The same for integers.
void convert(const ImageLayout& layout, const StoredRun& run, std::int64_t* values);

}  // namespace cartwright::detail
