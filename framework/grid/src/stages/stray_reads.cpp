#include "stray_reads.hpp"

#include <cartwright/error.hpp>

#include "grid_state.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cartwright::detail {
namespace {

constexpr int passes_between_checks = 64;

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

}  // namespace

StrayWatch::StrayWatch(std::span<const StageState> stages)
    : stages_(stages), first_(first_field_of(stages.front())) {
  if (!on_gpu) *first_.grid().state().stray.data() = {};  // a kernel that threw may have left one
}

StrayRead StrayWatch::stray_read() const {
  const auto& stray = first_.grid().state().stray;
  if constexpr (!on_gpu) return *stray.data();
  StrayRead read;
  Kokkos::deep_copy(read, stray);
  return read;
}

bool StrayWatch::has_strayed() const {
  if (std::ranges::none_of(stages_, &StageState::can_stray)) return false;
  const bool here = stray_read().input != StrayRead::none;
  if (first_.state().skips_agreement) return here;
  return first_.grid().comm().allreduce(here ? 1 : 0, op::max) != 0;
}

bool StrayWatch::ends_early(std::int64_t passes_left) const {
  return !first_.state().skips_agreement && passes_left > 0 &&
         passes_left % passes_between_checks == 0 && has_strayed();
}

void StrayWatch::report() const {
  if (!has_strayed()) return;
  const StrayRead read = stray_read();
  Kokkos::deep_copy(first_.grid().state().stray, StrayRead{});
  std::vector<AnyInput> inputs;
  for (const StageState& stage : stages_)
    inputs.insert(inputs.end(), stage.inputs.begin(), stage.inputs.end());
  const auto refuse = [&] {
    if (read.input != StrayRead::none) throw InputError(describe_stray(read, inputs));
  };
  first_.state().skips_agreement ? refuse() : first_.grid().comm().fail_together(refuse);
}

}  // namespace cartwright::detail
