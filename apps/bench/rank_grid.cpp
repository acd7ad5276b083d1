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

}  // namespace

RankGrid::RankGrid(int ranks, const Options& options)
    : stencil(choose_stencil(options)),
      naming(ascending_factors(ranks, stencil.dimension()),
             app::parse_periodic(options.periodic, stencil.dimension()), Order::column_major) {}

std::string RankGrid::describe() const {
  const auto periodic = std::count(naming.periods().begin(), naming.periods().end(), true);
  return fmt::format("{} on {} ranks, {}", stencil.name(), format_extents(naming.dims()),
                     periodic == 0                    ? "open edges"
                     : periodic == naming.dimension() ? "periodic"
                                                      : "partly periodic");
}

}  // namespace cartwright::bench
