#include <cartwright/grid/field.hpp>

#include <cartwright/error.hpp>
#include <cartwright/grid/derived_field.hpp>
#include <cartwright/text.hpp>

#include "walls.hpp"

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
  if (detail::is_mixed(spec.at) && spec.components > 3) {
    throw InputError(
        fmt::format("a field at the {} has a component for each axis, so 3 at most, not {}",
                    name_of(spec.at), spec.components));
  }
  Cell ghosts;
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    ghosts[axis] = spec.ghost_depth.value_or(grid.halo().ghost_depth(axis));
  }
  return ghosts;
}

double largest_bytes(const Grid& grid, Cell ghosts, int components, int value_bytes,
                     Cell room = {}) {
  Box block = detail::largest_block(grid);
  for (int axis = 0; axis < 3; ++axis)
    block.end[axis] += room[axis] + (detail::has(grid.state().walled, axis) ? 1 : 0);
  return detail::BlockLayout(block, ghosts, components, value_bytes).bytes;
}

class Scratch : public AnyField {
 public:
  explicit Scratch(const detail::FieldState& like)
      : AnyField(std::make_shared<detail::FieldState>(detail::FieldState{
            like.name, like.grid, like.type, like.components, like.at, like.asked_ghosts})) {
    state().clock = like.clock;
    state().is_scratch = true;
  }
};

detail::Storage allocate(const detail::FieldState& field, Cell room, detail::Storage::Start start) {
  double bytes = largest_bytes(field.grid, field.ghosts, field.components, field.type.bytes, room);
  if (start == detail::Storage::Start::untouched)
    bytes -= largest_bytes(field.grid, field.ghosts, field.components, field.type.bytes);
  if (bytes > bytes_worth_checking) {
    field.grid.require_memory(bytes, fmt::format("the field '{}'", field.name));
  }
  // Any field may be read by a kernel that also runs on the upper walls.
  Box cells = detail::extended(field.grid, field.grid.owned(), field.grid.state().walled);
  for (int axis = 0; axis < 3; ++axis) cells.end[axis] += room[axis];
  const detail::BlockLayout block(cells, field.ghosts, field.components, field.type.bytes);
  detail::Storage storage;
  field.grid.comm().fail_together([&] {
    try {
      storage = detail::Storage(field.name, block, start);
    } catch (const std::exception&) {
      throw InputError(fmt::format("rank {} cannot allocate {} for the field '{}'; use fewer cells "
                                   "or more ranks",
                                   field.grid.comm().rank(), format_bytes(block.bytes), field.name),
                       "cells");
    }
  });
  return storage;
}

}  // namespace

AnyField::AnyField(std::string name, const Grid& grid, const FieldSpec& spec,
                   detail::ScalarType type)
    : state_(std::make_shared<detail::FieldState>(detail::FieldState{
          std::move(name), grid, type, spec.components, spec.at, ghosts_for(grid, spec)})) {
  state_->values = detail::allocate_like(*state_);
}

AnyField::AnyField(std::string name, const AnyField& other, std::optional<int> ghost_depth) {
  const detail::FieldState& model = other.state();
  const Cell ghosts =
      ghost_depth ? ghosts_for(model.grid, {.ghost_depth = ghost_depth}) : model.asked_ghosts;
  state_ = std::make_shared<detail::FieldState>(detail::FieldState{
      std::move(name), model.grid, model.type, model.components, model.at, ghosts});
  state_->values = detail::allocate_like(*state_);
  detail::copy_walls(*this, other);
}

double AnyField::largest_block_bytes(const Grid& grid, const FieldSpec& spec, int value_bytes) {
  return largest_bytes(grid, ghosts_for(grid, spec), spec.components, value_bytes);
}

const std::string& AnyField::name() const { return state_->name; }
const Grid& AnyField::grid() const { return state_->grid; }
int AnyField::components() const { return state_->components; }
int AnyField::ghost_depth(int axis) const { return state_->ghosts[axis]; }
At AnyField::at() const { return state_->at; }
std::int64_t AnyField::step() const { return state_->clock.step; }
void AnyField::set_step(std::int64_t step) const { state_->clock.step = step; }
double AnyField::time() const { return state_->clock.time(); }

void AnyField::set_time(double time) const {
  state_->clock.given_time = time;
  detail::impose_walls(*state_);
}

void AnyField::advance(double dt) const {
  ++state_->clock.step;
  set_time(state_->clock.given_time.value_or(static_cast<double>(step() - 1)) + dt);
}

Box AnyField::domain(int component) const {
  return detail::extended(grid(), grid().domain(), detail::extension_of(grid(), at(), component));
}

Box AnyField::owned(int component) const {
  return detail::extended(grid(), grid().owned(), detail::extension_of(grid(), at(), component));
}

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

void AnyField::set_filler(std::optional<Face> face, std::optional<int> component,
                          const detail::BoundaryFiller& filler) const {
  if (face && !detail::has(grid().state().walled, axis_of(*face))) {
    throw InputError(
        fmt::format("the field '{}' has no wall {}: the grid {}", name(), name_of(*face),
                    grid().is_periodic(axis_of(*face)) ? "is periodic there" : "lacks that axis"));
  }
  if (component) detail::check_component(*this, *component);
  for (const Face wall : face ? std::vector{*face} : grid().walls()) {
    std::vector<detail::BoundaryFiller>& fillers = state_->boundaries[static_cast<int>(wall)];
    if (component) {
      fillers[*component] = filler;
    } else {
      fillers.assign(components(), filler);
    }
  }
}

void swap_values(const AnyField& a, const AnyField& b) {
  if (!detail::can_trade(a, b)) {
    throw InputError(
        fmt::format("the fields '{0}' and '{1}' differ in their grid, type, components, places or "
                    "ghosts, so they cannot trade values; make one with {0}.like",
                    a.name(), b.name()));
  }
  detail::trade_buffers(a.state(), b.state());
}

namespace detail {

bool can_trade(const AnyField& a, const AnyField& b) {
  const auto kind = [](const FieldState& state) {
    return std::tie(state.grid, state.components, state.at, state.asked_ghosts, state.type.kind,
                    state.type.bytes, state.type.is_complex);
  };
  return kind(a.state()) == kind(b.state());
}

Target target_of(const AnyField& field) {
  const Storage& values = field.state().values;
  if (values.layout().x_stride == 1) return {values.data(), values.layout(), field.components()};
  throw InputError(fmt::format(
      "the field '{}' wraps a View whose fastest index is not x, so it has no view; use your own",
      field.name()));
}

const Memory& memory_of(const AnyField& field) { return field.state().values.memory(); }

void copy_walls(const AnyField& to, const AnyField& from) {
  to.state().boundaries = from.state().boundaries;
  to.state().clock = from.state().clock;
}

std::optional<double>& given_time(const AnyField& field) { return field.state().clock.given_time; }

void skip_agreement(const AnyField& field) { field.state().skips_agreement = true; }

AnyField unallocated_like(const AnyField& field) { return Scratch(field.state()); }

AnyField scratch_like(const AnyField& field) {
  AnyField scratch = unallocated_like(field);
  scratch.state().values = allocate_like(scratch.state());
  return scratch;
}

Axes joint_extension(const Grid& grid, At at, int components) {
  Axes joint = 0;
  for (int i = 0; i < (is_mixed(at) ? components : 1); ++i) joint |= extension_of(grid, at, i);
  return joint;
}

void check_component(const FieldSource& field, int component) {
  if (component >= 0 && component < field.components()) return;
  throw InputError(fmt::format("the field '{}' has the components 0 to {}, not {}", field.name(),
                               field.components() - 1, component));
}

Storage allocate_like(const FieldState& field) {
  return allocate(field, {}, Storage::Start::zeroed);
}

Storage allocate_with_room(const FieldState& field, Cell room) {
  return allocate(field, room, Storage::Start::untouched);
}

}  // namespace detail
}  // namespace cartwright
