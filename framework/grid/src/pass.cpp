#include <cartwright/detail/kernel.hpp>

#include <cartwright/error.hpp>
#include <cartwright/grid/overlap.hpp>

#include "walls.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cartwright::detail {
namespace {

// A shell across x narrower than a cache line of doubles would cost as much, without SIMD.
constexpr int x_shell_multiple = 8;

constexpr int passes_between_checks = 64;

bool same_field(const AnyField& a, const AnyField& b) { return &a.state() == &b.state(); }

/// The ghosts at the ends of a row are one cache miss each if they are set ahead of the pass, and
/// nearly free just before the row is computed. That needs them to be read by their own row alone,
/// and there by one cell, so that no other thread or tile needs them.
bool can_defer_x_walls(const AnyInput& input) {
  if (on_gpu || !input.plan || !input.needs_exchange) return false;
  const HaloState& plan = input.plan->state();
  return !plan.has_diagonals && plan.reach.either_way(0) == 1;
}

std::vector<Exchange> start_exchanges(std::span<const AnyInput> inputs,
                                      bool defer_x_walls = false) {
  std::vector<Exchange> exchanges;
  for (auto input = inputs.begin(); input != inputs.end(); ++input) {
    const std::optional<HaloPlan>& plan = input->plan;
    if (!plan || !input->needs_exchange) continue;
    const bool repeated = std::any_of(inputs.begin(), input, [&](const AnyInput& earlier) {
      return earlier.needs_exchange && same_field(earlier.field, input->field) &&
             &earlier.plan->state() == &plan->state();
    });
    if (repeated) continue;
    if (defer_x_walls && can_defer_x_walls(*input)) {
      walls_of(input->field.state(), plan->state())
          .fill(input->field.grid().owned(), /*first_axis=*/1);
    } else {
      plan->apply_boundaries(input->field);
    }
    exchanges.push_back(start_awaited(*plan, input->field));
  }
  return exchanges;
}

Box core_for(const Grid& grid, const std::vector<AnyInput>& inputs) {
  Reach widest;
  for (const AnyInput& input : inputs) {
    const Reach reach = input.needs_exchange ? reach_of(input) : Reach{};
    for (int axis = 0; axis < 3; ++axis) {
      widest.below[axis] = std::max(widest.below[axis], reach.below[axis]);
      widest.above[axis] = std::max(widest.above[axis], reach.above[axis]);
    }
  }
  for (int* width : {&widest.below.x, &widest.above.x}) {
    *width = (*width + x_shell_multiple - 1) / x_shell_multiple * x_shell_multiple;
  }
  return core_of(grid, widest);
}

const AllowedReads& reads_of(const AnyInput& input) {
  return input.plan ? input.plan->state().allowed : input.field.grid().state().pointwise_reads;
}

std::string describe_stray(const StrayRead& read, const std::vector<AnyInput>& inputs) {
  if (read.input == StrayRead::unknown) {
    return "a kernel read outside the stencil or the components of an input, in a cell that it has "
           "since overwritten; let it write another field to see which read it is";
  }
  const auto& [field, plan, needs_exchange] = inputs[read.input];
  const auto [x, y, z] = read.offset;
  Offset offset{x, y, z};
  const int dimension = field.grid().dimension();
  const bool is_on_grid = std::all_of(offset.begin() + dimension, offset.end(), std::logical_not{});
  offset.resize(dimension);
  const std::string why =
      read.component < 0 || read.component >= field.components()
          ? fmt::format("which has {} components", field.components())
      : !is_on_grid ? fmt::format("whose grid has {} axes; n[c](...) reads a component", dimension)
      : !plan       ? "which was passed as pointwise; pass the field itself"
      : plan->state().reads.index_of(offset)
          ? "which the halo plan does not send there; add it to the plan's components"
          : "outside the declared stencil; add that offset to it";
  return fmt::format("a kernel read offset ({}, {}, {}) in component {} of the field '{}', {}", x,
                     y, z, read.component, field.name(), why);
}

void check_input(const AnyInput& input, const Grid& grid, const AnyField* output) {
  const std::string& name = input.field.name();
  if (input.field.grid() != grid) {
    throw InputError(fmt::format("the field '{}' is on another grid than the others", name));
  }
  if (!input.plan) return;
  if (output != nullptr && same_field(*output, input.field)) {
    throw InputError(
        fmt::format("a sweep cannot write the field '{0}' while it reads neighbors in "
                    "it; use iterate, a second field, or pointwise({0})",
                    name));
  }
  if (input.plan->state().direction != HaloDirection::to_ghosts) {
    throw InputError(fmt::format("the input '{}' needs a halo plan to the ghosts", name));
  }
  check_fit(input.plan->state(), input.field);
}

}  // namespace

Pass::Pass(std::vector<AnyInput> inputs, const AnyField* output)
    : grid_(output != nullptr ? output->grid() : inputs.front().field.grid()),
      inputs_(std::move(inputs)),
      agrees_(!(output != nullptr ? *output : inputs_.front().field).state().skips_agreement) {
  for (const AnyInput& input : inputs_) check_input(input, grid_, output);
  if (!on_gpu) *grid_.state().stray.data() = {};  // a kernel that threw may have left one
  if (output == nullptr) return;
  tune(bytes_per_cell(*output));
  // A line that was just read is in the cache already.
  for (const AnyInput& input : inputs_) {
    if (same_field(*output, input.field)) tuning_.streaming = false;
  }
}

void Pass::begin_stepping() {
  const AnyField& field = inputs_.front().field;
  const auto coefficients = std::span(inputs_).subspan(1);
  for (const AnyInput& coefficient : coefficients) {
    if (!same_field(coefficient.field, field)) continue;
    throw InputError(fmt::format(
        "iterate changes the field '{}', so it cannot be a coefficient too", field.name()));
  }
  start_exchanges(coefficients);
  for (AnyInput& coefficient : coefficients) coefficient.needs_exchange = false;
  tune(bytes_per_cell(field));
}

/// A tile keeps all rows or planes that the stencil spans in half of a core's cache, so that each
/// value comes from memory once.
void Pass::tune(int output_bytes) {
  const int outer_axis = grid_.dimension() - 1;
  std::int64_t bytes = output_bytes;
  std::int64_t window_bytes = 0;
  for (const AnyInput& input : inputs_) {
    const Reach reach = reach_of(input);
    bytes += bytes_per_cell(input.field);
    window_bytes += std::int64_t{bytes_per_cell(input.field)} *
                    (reach.below[outer_axis] + 1 + reach.above[outer_axis]);
  }
  const Box owned = grid_.owned();
  tuning_.streaming = outgrows_caches(grid_, owned, bytes);
  if (!tuning_.streaming) window_bytes += output_bytes;

  constexpr std::int64_t least_rows = 8;
  constexpr std::int64_t width_multiple = 256;
  const std::int64_t tile_cells = grid_.state().resources.core_cache / 2 / window_bytes;
  const std::int64_t width = outer_axis == 2 ? tile_cells / least_rows : tile_cells;
  tuning_.tile_width = static_cast<int>((width / width_multiple + 1) * width_multiple);
  if (outer_axis == 2 && std::ranges::all_of(inputs_, &AllowedReads::is_screened, reads_of)) {
    fill_x_walls_ = [this](const Box& rows) {
      for (const AnyInput& input : inputs_) {
        if (can_defer_x_walls(input))
          walls_of(input.field.state(), input.plan->state(), /*in_a_kernel=*/true)
              .fill_along(0, rows);
      }
    };
    tuning_.prepare_rows = &fill_x_walls_;
    tuning_.tile_rows = static_cast<int>(
        std::max(least_rows, tile_cells / std::min(tuning_.tile_width, owned.extent(0))));
  }
}

std::vector<Source> Pass::sources(std::span<const AnyField> copies) const {
  std::vector<Source> sources;
  sources.reserve(inputs_.size());
  const std::size_t originals = inputs_.size() - copies.size();
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    const AnyField& field = inputs_[i].field;
    const Storage& values = (i < originals ? field : copies[i - originals]).state().values;
    const Layout& layout = values.layout_for_reads();
    const Reach reach = reach_of(inputs_[i]);
    const Cell above = reach.above;
    sources.push_back({.data = values.data(),
                       .layout = layout,
                       .step = field.step(),
                       .lead = layout.distance(0, above.z > 0 ? 0 : above.y, above.z),
                       .reach = {reach.either_way(0), reach.either_way(1), reach.either_way(2)},
                       .rules = reads_of(inputs_[i]).rules(),
                       .stray = grid_.state().stray.data(),
                       .last_component = static_cast<unsigned>(field.components() - 1),
                       .input = static_cast<std::int16_t>(i),
                       .is_screened = reads_of(inputs_[i]).is_screened()});
  }
  return sources;
}

void Pass::run(const std::function<void(const Box&)>& update) const {
  std::vector<Exchange> exchanges = start_exchanges(inputs_, tuning_.prepare_rows != nullptr);
  update_during(exchanges, grid_, grid_.owned(), core_for(grid_, inputs_), update);
}

StrayRead Pass::stray_read() const {
  const auto& stray = grid_.state().stray;
  if constexpr (on_gpu) return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), stray)();
  return *stray.data();
}

bool Pass::has_strayed() const {
  const bool here = stray_read().input != StrayRead::none;
  return agrees_ ? grid_.comm().allreduce(here ? 1 : 0, op::max) != 0 : here;
}

bool Pass::ends_early(std::int64_t passes_left) const {
  return agrees_ && passes_left > 0 && passes_left % passes_between_checks == 0 && has_strayed();
}

void Pass::report_stray_read() const {
  if (!has_strayed()) return;
  const StrayRead read = stray_read();
  Kokkos::deep_copy(grid_.state().stray, StrayRead{});
  const auto report = [&] {
    if (read.input != StrayRead::none) throw InputError(describe_stray(read, inputs_));
  };
  agrees_ ? grid_.comm().fail_together(report) : report();
}

void check_components(const AnyField& field, int returned) {
  if (field.components() == returned) return;
  throw InputError(
      fmt::format("the field '{0}' has {1} components, and the kernel gives {2} for "
                  "each cell; return a Kokkos::Array of {1}",
                  field.name(), field.components(), returned));
}

}  // namespace cartwright::detail
