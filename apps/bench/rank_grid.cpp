#include "bench/rank_grid.hpp"

#include <cartwright/text.hpp>

#include "bench/plain_mpi.hpp"

#include "common/periodic.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cartwright::bench {
namespace {

Stencil choose_stencil(const Options& options) {
  const bool is_lattice = lowercase(options.stencil).starts_with('d');
  return Stencil::named(options.stencil,
                        is_lattice ? options.dimension : options.dimension.value_or(3));
}

CartesianNaming choose_naming(int ranks, int dimension, const std::string& periodic) {
  std::vector<int> dims = balanced_factors(ranks, dimension);
  std::ranges::reverse(dims);
  return CartesianNaming(dims, app::parse_periodic(periodic, dimension), Order::column_major);
}

}  // namespace

RankGrid::RankGrid(int ranks, const Options& options)
    : stencil(choose_stencil(options)),
      naming(choose_naming(ranks, stencil.dimension(), options.periodic)) {}

std::string RankGrid::describe() const {
  const auto periodic = std::count(naming.periods().begin(), naming.periods().end(), true);
  return fmt::format("{} on {} ranks, {}", stencil.name(), format_extents(naming.dims()),
                     periodic == 0                    ? "open edges"
                     : periodic == naming.dimension() ? "periodic"
                                                      : "partly periodic");
}

}  // namespace cartwright::bench
