#pragma once

#include <cartwright/grid/field.hpp>

#include <optional>

namespace cartwright {

/// Copies a field's values, step count and time to a field on another grid with as many cells, of
/// the same type and components. The grids lie on the same processes, cut and placed in any way.
/// Collective.
void redistribute(const AnyField& from, const AnyField& to);

/// The same for grids on any ranks of `comm.base()`. A rank that has no part of a field passes
/// `std::nullopt` for it. Collective over all those ranks.
void redistribute(const Communicator& comm, const std::optional<AnyField>& from,
                  const std::optional<AnyField>& to);

}  // namespace cartwright
