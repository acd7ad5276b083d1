// Fields in a user's View.

#include <cartwright/detail/indices.hpp>
#include <cartwright/error.hpp>

#include "grid_state.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace cartwright {
namespace {

Cell ghosts_named(const Grid& grid, const std::vector<int>& given) {
  if ((given.size() != 1 && std::ssize(given) != grid.dimension()) || std::ranges::min(given) < 0) {
    throw InputError(
        fmt::format("give a View's layers of ghosts as one number for all axes, such as .ghosts = "
                    "{{1}}, or as {} numbers, none below 0; it has {{{}}}",
                    grid.dimension(), fmt::join(given, ", ")));
  }
  Cell ghosts;
  for (int axis = 0; axis < grid.dimension(); ++axis) ghosts[axis] = given[axis % given.size()];
  return ghosts;
}

/// Sets the field's ghosts and components too.
detail::BlockLayout block_in(const detail::ForeignArray& array, const ViewSpec& spec,
                             detail::FieldState& field) {
  const Grid& grid = field.grid;
  std::string names = spec.indices;
  if (names.empty()) {
    names = std::string("xyz", grid.dimension());
    if (array.extents.size() > names.size()) names += 'c';
  }
  const std::vector<int> axes = detail::axes_named(names, grid.dimension());
  if (axes.size() != array.extents.size()) {
    throw InputError(fmt::format("the View of the field '{}' has {} indices, and needs {}: {}",
                                 field.name, array.extents.size(), axes.size(), names));
  }
  std::array<std::ptrdiff_t, 4> strides{};
  for (std::size_t i = 0; i < axes.size(); ++i) {
    strides[axes[i]] = static_cast<std::ptrdiff_t>(array.strides[i]);
    if (axes[i] == 3) field.components = static_cast<int>(array.extents[i]);
  }
  if (field.components < 1 || (detail::is_mixed(spec.at) && field.components > 3)) {
    throw InputError(fmt::format("the field '{}' cannot have {} components at the {}", field.name,
                                 field.components, name_of(spec.at)));
  }
  field.ghosts = field.asked_ghosts = ghosts_named(grid, spec.ghosts);
  const Box owned = detail::extended(grid, grid.owned(), detail::joint_extension(field));
  const Box all = detail::BlockLayout(owned, field.ghosts, 1, 1).box;
  std::vector<std::size_t> needed;
  needed.reserve(axes.size());
  for (const int axis : axes) needed.push_back(axis == 3 ? field.components : all.extent(axis));
  if (needed != array.extents) {
    throw InputError(fmt::format(
        "the View of the field '{}' on rank {} has the extents ({}), and its block with the ghosts "
        "needs ({}) for the indices {}; size it by grid.owned()",
        field.name, grid.comm().rank(), fmt::join(array.extents, ", "), fmt::join(needed, ", "),
        names));
  }
  return {all, grid.dimension(), strides, field.components, field.type.bytes};
}

}  // namespace

std::vector<int> detail::axes_named(const std::string& names, int dimension) {
  const std::string all = std::string("xyz", dimension);
  if (!std::ranges::is_permutation(names, all) && !std::ranges::is_permutation(names, all + 'c')) {
    throw InputError(fmt::format(
        "the indices '{}' must have each of the letters {} once, and a c if there are components",
        names, all));
  }
  std::vector<int> axes;
  for (const char name : names) axes.push_back(name == 'c' ? 3 : name - 'x');
  return axes;
}

AnyField::AnyField(std::string name, const Grid& grid, const detail::ForeignArray& array,
                   const ViewSpec& spec, detail::ScalarType type)
    : state_(std::make_shared<detail::FieldState>(
          detail::FieldState{std::move(name), grid, type, 1, spec.at, {}})) {
  std::optional<detail::BlockLayout> block;
  grid.comm().fail_together([&] { block = block_in(array, spec, *state_); });
  grid.comm().require_same("components and ghosts of a View",
                           fmt::format("{} and {}", components(), spec.ghosts));
  grid.comm().bcast(block->order);  // in which halos travel
  state_->values = detail::Storage(array.memory, *block);
}

}  // namespace cartwright
