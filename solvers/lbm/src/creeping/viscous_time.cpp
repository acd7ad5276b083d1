// A value of 1 diffuses into the solid. If at most q is left anywhere after a time t, then at most
// q^n is left after n t, so no mode has a time constant above t / ln(1 / q). Those of Stokes flow
// are no slower than those of diffusion.

#include "viscous_time.hpp"

#include <cartwright/grid/reduce.hpp>
#include <cartwright/grid/sweep.hpp>

#include <cmath>

namespace cartwright::detail {
namespace {

struct OneInFluid {
  FieldView<std::uint8_t> solid;
  KOKKOS_FORCEINLINE_FUNCTION float operator()(Cell cell) const { return solid(cell) == 0 ? 1 : 0; }
};

struct DiffuseInPores {
  FieldView<float> from;
  FieldView<float> to;
  FieldView<std::uint8_t> solid;
  int up;  // 0 in 2-D

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Cell cell) const {
    const auto [x, y, z] = cell;
    const float sum = (from({x - 1, y, z}) + from({x + 1, y, z})) +
                      (from({x, y - 1, z}) + from({x, y + 1, z})) +
                      (from({x, y, z - up}) + from({x, y, z + up}));
    // Values that no longer matter would become subnormal, and slow.
    to(cell) = solid(cell) == 0 && sum > 1e-20F ? sum * (1.0F / 6) : 0;
  }
};

}  // namespace

double viscous_time(const Field<std::uint8_t>& solid) {
  constexpr double diffusivity = 1.0 / 6;
  constexpr int sweeps_between_looks = 10;
  const Grid& grid = solid.grid();
  const int most_sweeps = 4 * std::ranges::max(grid.decomposition().cells());
  Field<float> left("left", grid);
  Field<float> next("next", grid);
  fill(left, OneInFluid{solid.view()});
  for (int sweeps = 1;; ++sweeps) {
    exchange_halo(left);
    for_each_cell("cartwright::lbm::pore_size", grid.owned(),
                  DiffuseInPores{left.view(), next.view(), solid.view(), grid.dimension() - 2});
    std::swap(left, next);
    if (sweeps % sweeps_between_looks != 0) continue;
    const double most = reduce(op::max, left);
    if (most > 0.5 && sweeps < most_sweeps) continue;
    return most < 0.99 ? diffusivity * sweeps / -std::log(std::max(most, 1e-3)) : HUGE_VAL;
  }
}

}  // namespace cartwright::detail
