#pragma once

#include "state/state.hpp"

namespace cartwright::detail {

/// Finds out what the choice of algorithms needs to know of a new graph. Collective.
GraphFacts learn_graph(const CommState& graph, std::shared_ptr<const Machine> machine);

}  // namespace cartwright::detail
