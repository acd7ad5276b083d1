#include "accord.hpp"

#include <cartwright/error.hpp>

#include "grid_state.hpp"

#include <fmt/format.h>

#include <array>

namespace cartwright::detail {
namespace {

/// No fingerprint unless the kernel and all conditions have one.
std::int64_t joint_fingerprint(const FieldState& field, const Stepper& stepper) {
  std::size_t joint = stepper.fingerprint;
  for (const BoundaryFiller& wall : field.boundaries) {
    if (joint == no_fingerprint || wall.fingerprint == no_fingerprint) return no_fingerprint;
    const std::array pair{joint, wall.fingerprint};
    joint = std::hash<std::string_view>{}({reinterpret_cast<const char*>(&pair), sizeof pair}) | 1U;
  }
  return static_cast<std::int64_t>(joint);
}

}  // namespace

Accord agree_on_steps(const FieldState& field, std::int64_t steps, const Stepper& stepper) {
  enum Item { count, depth, deep_halo, tile_bytes, fingerprint, views, unknown_code, items };
  const Blocking& blocking = field.blocking;
  const std::int64_t joint = joint_fingerprint(field, stepper);
  std::array<std::int64_t, std::size_t{2} * items> greatest{
      steps,
      blocking.depth.value_or(0),
      blocking.deep_halo ? std::int64_t{*blocking.deep_halo} : -1,
      blocking.tile_bytes.value_or(0),
      joint,
      field.values.views(),
      std::int64_t{field.values.views() > 0 && joint == no_fingerprint}};
  for (int item = 0; item < items; ++item) greatest[items + item] = ~greatest[item];
  if (!field.skips_agreement) field.grid.comm().allreduce(greatest, greatest, op::max);
  const auto least = [&](Item item) { return ~greatest[items + item]; };
  const auto differs = [&](Item item) { return least(item) != greatest[item]; };

  if (differs(count)) {
    throw InputError(
        fmt::format("the ranks ask for {} to {} steps of the field '{}'; give all the same",
                    least(count), greatest[count], field.name));
  }
  if (differs(depth) || differs(deep_halo) || differs(tile_bytes)) {
    throw InputError(
        fmt::format("the ranks have set different blockings for the field '{}'; give all the same",
                    field.name));
  }
  return {.can_stand_in = !differs(fingerprint) && greatest[fingerprint] != no_fingerprint,
          .is_viewed = greatest[views] > 0,
          .may_read_view = greatest[unknown_code] > 0};
}

}  // namespace cartwright::detail
