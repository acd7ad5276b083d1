#include <cartwright/grid/field.hpp>

#include <cartwright/error.hpp>
#include <cartwright/grid/derived_field.hpp>
#include <cartwright/text.hpp>

#include "grid_state.hpp"

#include <fmt/format.h>

namespace cartwright {
namespace {

constexpr int most_components = 1 << 10;
constexpr int deepest_ghosts = 1 << 10;

// Asking the system for its free memory takes longer than making a smaller field.
constexpr double bytes_worth_checking = 1 << 24;

Cell ghosts_for(const Grid& grid, const FieldSpec& spec) {
  const int depth = spec.ghost_depth.value_or(0);
  if (spec.components < 1 || spec.components > most_components || depth < 0 ||
      depth > deepest_ghosts) {
    throw InputError(
        fmt::format("a field has 1 to {} components and 0 to {} layers of ghost "
                    "cells, not {} and {}",
                    most_components, deepest_ghosts, spec.components, depth));
  }
  Cell ghosts;
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    ghosts[axis] = spec.ghost_depth.value_or(grid.halo().ghost_depth(axis));
  }
  return ghosts;
}

double largest_bytes(const Grid& grid, Cell ghosts, int components, int value_bytes) {
  return detail::BlockLayout(detail::largest_block(grid), ghosts, components, value_bytes).bytes;
}

}  // namespace

AnyField::AnyField(std::string name, const Grid& grid, const FieldSpec& spec,
                   detail::ScalarType type)
    : state_(std::make_shared<detail::FieldState>(detail::FieldState{
          std::move(name), grid, type, spec.components, ghosts_for(grid, spec), {}})) {
  state_->values = detail::allocate_like(*state_);
}

double AnyField::largest_block_bytes(const Grid& grid, const FieldSpec& spec, int value_bytes) {
  return largest_bytes(grid, ghosts_for(grid, spec), spec.components, value_bytes);
}

const std::string& AnyField::name() const { return state_->name; }
const Grid& AnyField::grid() const { return state_->grid; }
int AnyField::components() const { return state_->components; }
int AnyField::ghost_depth(int axis) const { return state_->ghosts[axis]; }
std::int64_t AnyField::step() const { return state_->step; }
void AnyField::set_step(std::int64_t step) const { state_->step = step; }

const Blocking& AnyField::last_blocking() const { return state_->last_blocking; }

void AnyField::set_blocking(const Blocking& blocking) const {
  if (blocking.depth.value_or(1) < 1 || blocking.depth.value_or(1) > Blocking::max_depth) {
    throw InputError(fmt::format("a pass takes 1 to {} steps, not {}", Blocking::max_depth,
                                 blocking.depth.value_or(1)),
                     "depth");
  }
  if (blocking.tile_bytes.value_or(1) < 1) {
    throw InputError(
        fmt::format("a tile needs 1 byte or more, not {}", blocking.tile_bytes.value_or(1)));
  }
  state_->blocking = blocking;
  state_->trials.reset();
}

void AnyField::set_filler(Face face, detail::BoundaryFiller filler) const {
  const int axis = axis_of(face);
  if (axis >= grid().dimension() || grid().is_periodic(axis)) {
    throw InputError(
        fmt::format("the field '{}' has no wall {}: the grid {}", name(), name_of(face),
                    grid().is_periodic(axis) ? "is periodic there" : "lacks that axis"));
  }
  state_->boundaries.at(static_cast<std::size_t>(face)) = std::move(filler);
}

void AnyField::set_filler(const detail::BoundaryFiller& filler) const {
  state_->boundaries.fill(filler);
}

FieldSource::FieldSource(const AnyField& field)
    : state_{field.name(), field.grid(), field.state().type, field.components(), field, {}} {}

namespace detail {

void* values_of(const AnyField& field) { return field.state().values.data(); }
const Layout& layout_of(const AnyField& field) { return field.state().values.layout(); }
const Memory& memory_of(const AnyField& field) { return field.state().values.memory(); }

void skip_agreement(const AnyField& field) { field.state().skips_agreement = true; }

Storage& second_buffer(FieldState& field) {
  if (!field.next_values) field.next_values = allocate_like(field);
  return *field.next_values;
}

Storage allocate_like(const FieldState& field) {
  const double bytes = largest_bytes(field.grid, field.ghosts, field.components, field.type.bytes);
  if (bytes > bytes_worth_checking) {
    field.grid.require_memory(bytes, fmt::format("the field '{}'", field.name));
  }
  const BlockLayout block(field.grid.owned(), field.ghosts, field.components, field.type.bytes);
  Storage storage;
  field.grid.comm().fail_together([&] {
    try {
      storage = Storage(field.name, block, field.components, field.type.bytes);
    } catch (const std::exception&) {
      throw InputError(fmt::format("rank {} cannot allocate {} for the field '{}'; use fewer cells "
                                   "or more ranks",
                                   field.grid.comm().rank(), format_bytes(bytes), field.name),
                       "cells");
    }
  });
  return storage;
}

}  // namespace detail
}  // namespace cartwright
