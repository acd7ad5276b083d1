#include "accord.hpp"

#include <cartwright/comm/checksum.hpp>
#include <cartwright/error.hpp>

#include <fmt/format.h>

#include <array>
#include <bit>

namespace cartwright::detail {
namespace {

/// No fingerprint unless all kernels and the conditions of all written fields have one.
std::int64_t joint_fingerprint(const Sequence& sequence) {
  std::uint64_t joint = 1;
  const auto add = [&](std::size_t one) {
    joint = joint == no_fingerprint || one == no_fingerprint ? no_fingerprint
                                                             : scrambled(joint * 3 + one) | 1U;
  };
  for (const Pass& pass : sequence.passes()) add(pass.stage().fingerprint);
  for (const Sequence::Role& role : sequence.roles()) {
    if (!role.is_written || role.is_older) continue;
    for (const std::vector<BoundaryFiller>& wall : role.field.state().boundaries) {
      for (const BoundaryFiller& component : wall) add(component.fingerprint);
    }
  }
  return static_cast<std::int64_t>(joint);
}

}  // namespace

Accord agree_on_steps(const Sequence& sequence, std::int64_t steps) {
  enum Item {
    count,
    length,
    depth,
    deep_halo,
    tile_bytes,
    in_place,
    fingerprint,
    views,
    unknown_code,
    items
  };
  const FieldState& field = sequence.first_field();
  const Blocking& blocking = field.blocking;
  const std::int64_t joint = joint_fingerprint(sequence);
  const auto has_view = [&](bool Sequence::Role::* kind) {
    return std::ranges::any_of(sequence.roles(), [&](const Sequence::Role& role) {
      return role.*kind && !role.field.state().is_scratch && role.field.state().values.is_viewed();
    });
  };
  std::array<std::int64_t, std::size_t{2} * items> greatest{
      steps,
      std::bit_cast<std::int64_t>(sequence.dt()),
      blocking.depth.value_or(0),
      blocking.deep_halo ? std::int64_t{*blocking.deep_halo} : -1,
      blocking.tile_bytes.value_or(0),
      blocking.in_place ? std::int64_t{*blocking.in_place} : -1,
      joint,
      std::int64_t{has_view(&Sequence::Role::is_traded)},
      std::int64_t{joint == no_fingerprint && has_view(&Sequence::Role::is_written)}};
  for (int item = 0; item < items; ++item) greatest[items + item] = ~greatest[item];
  if (!field.skips_agreement) field.grid.comm().allreduce(greatest, greatest, op::max);
  const auto least = [&](Item item) { return ~greatest[items + item]; };
  const auto differs = [&](Item item) { return least(item) != greatest[item]; };

  if (differs(count)) {
    throw InputError(
        fmt::format("the ranks ask for {} to {} steps of the field '{}'; give all the same",
                    least(count), greatest[count], field.name));
  }
  if (differs(length)) {
    throw InputError(fmt::format(
        "the ranks ask for steps from {} to {} long for the field '{}'; give all the same, as "
        "reduce does",
        std::bit_cast<double>(least(length)), std::bit_cast<double>(greatest[length]), field.name));
  }
  if (differs(depth) || differs(deep_halo) || differs(tile_bytes) || differs(in_place)) {
    throw InputError(
        fmt::format("the ranks have set different blockings for the field '{}'; give all the same",
                    field.name));
  }
  return {.can_stand_in = !differs(fingerprint) && greatest[fingerprint] != no_fingerprint,
          .is_viewed = greatest[views] > 0,
          .may_read_view = greatest[unknown_code] > 0};
}

}  // namespace cartwright::detail
