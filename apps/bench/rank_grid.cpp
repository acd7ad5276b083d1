#include "bench/rank_grid.hpp"

#include <cartwright/detail/text.hpp>
#include <cartwright/error.hpp>

#include "bench/plain_mpi.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cartwright::bench {
namespace {

Stencil choose_stencil(const Options& options) {
  const bool is_lattice = detail::lowercase(options.stencil).starts_with('d');
  return Stencil::named(options.stencil,
                        is_lattice ? options.dimension : options.dimension.value_or(3));
}

std::vector<bool> parse_periodic(const std::string& text, int dimension) {
  const std::string lower = detail::lowercase(detail::trim(text));
  std::vector<bool> periodic(dimension, lower == "all");
  if (lower == "all" || lower == "none") return periodic;
  for (const std::string_view name : detail::split(lower, ',')) {
    const bool is_letter = name == "x" || name == "y" || name == "z";
    const std::int64_t axis =
        is_letter ? name.front() - 'x' : detail::parse_integer(name).value_or(-1);
    if (axis < 0 || axis >= dimension) {
      throw InputError(
          fmt::format("--periodic {}: the grid has no axis '{}'; give all, none, or a list of x, "
                      "y, z or the numbers 0 to {}",
                      text, name, dimension - 1));
    }
    periodic[axis] = true;
  }
  return periodic;
}

CartesianNaming choose_naming(int ranks, int dimension, const std::string& periodic) {
  std::vector<int> dims = balanced_factors(ranks, dimension);
  std::ranges::reverse(dims);
  return CartesianNaming(dims, parse_periodic(periodic, dimension), Order::column_major);
}

}  // namespace

RankGrid::RankGrid(int ranks, const Options& options)
    : stencil(choose_stencil(options)),
      naming(choose_naming(ranks, stencil.dimension(), options.periodic)) {}

std::string RankGrid::describe() const {
  const auto periodic = std::count(naming.periods().begin(), naming.periods().end(), true);
  return fmt::format("{} on {} ranks, {}", stencil.name(), detail::format_extents(naming.dims()),
                     periodic == 0                    ? "open edges"
                     : periodic == naming.dimension() ? "periodic"
                                                      : "partly periodic");
}

}  // namespace cartwright::bench
