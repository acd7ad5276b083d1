#pragma once

// Which algorithm a call gets. All ranks come to the same one.

#include "state/meaning.hpp"

namespace cartwright::detail {

bool can_combine(const CommState& comm, Collective collective);

/// Whether combining is the cheaper way for a call on a graph that cannot afford a vote.
bool expects_gain_from_combining(const GraphFacts& graph, Collective collective, std::size_t bytes);

/// Throws an InputError if the algorithm that is forced does not apply. On a graph, `automatic`
/// stays as it is where it may combine, since that choice depends on the sizes.
Algorithm algorithm_for(const CommState& comm, const Call& call, const Role& role, Form form);

}  // namespace cartwright::detail
