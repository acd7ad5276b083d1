#pragma once

#include "search/adjacency.hpp"

namespace cartwright::detail {

/// Gives every part exactly its size. Each surplus vertex is passed on along the chain of
/// neighboring parts that cuts the least.
void balance(const Adjacency& graph, std::span<const int> sizes, Parts& parts);

}  // namespace cartwright::detail
