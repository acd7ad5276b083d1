// Halo exchanges on users' Views, in turn with one on the library's own field: the medians of their
// times over its time. Usage: own_halo N
#include <cartwright/cartwright.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <string>

using namespace cartwright;

namespace {

template <class Layout>
Field<double> wrapped(const Grid& grid, const std::string& indices, int ghosts) {
  const auto extent = [&](int index) {
    return grid.owned().extent(indices[index] - 'x') + 2 * ghosts;
  };
  const Kokkos::View<double***, Layout> view("view", extent(0), extent(1), extent(2));
  return {indices, grid, view, {.ghosts = {ghosts}, .indices = indices}};
}

}  // namespace

int main(int argc, char** argv) {
  const Environment env(argc, argv);
  if (argc != 2) throw InputError("usage: own_halo N");
  const int n = std::stoi(argv[1]);
  const auto cut_into = [&](const std::vector<int>& dims) {
    return Grid(
        env.world(),
        {.cells = {n, n, n}, .stencil = D3Q27, .periodic = {true, true, true}, .dims = dims});
  };
  const Grid grid = cut_into({1, 1, env.world().size()});
  const std::vector<Field<double>> fields{
      Field<double>("own", grid), wrapped<Kokkos::LayoutLeft>(grid, "xyz", 1),
      wrapped<Kokkos::LayoutLeft>(grid, "xyz", 3), wrapped<Kokkos::LayoutRight>(grid, "zyx", 1),
      wrapped<Kokkos::LayoutRight>(cut_into({env.world().size(), 1, 1}), "xyz", 1)};
  std::vector<std::vector<double>> ratios(fields.size());
  for (int round = 0; round < 41; ++round) {
    double own = 0;
    for (std::size_t i = 0; i < fields.size(); ++i) {
      exchange_halo(fields[i]);
      const double start = MPI_Wtime();
      for (int repeat = 0; repeat <= 200'000 / (n * n); ++repeat) exchange_halo(fields[i]);
      const double seconds = env.world().allreduce(MPI_Wtime() - start, op::max);
      if (i == 0) own = seconds;
      ratios[i].push_back(seconds / own);
    }
  }
  for (std::vector<double>& each : std::span(ratios).subspan(1)) {
    std::ranges::sort(each);
    if (env.world().rank() == 0) fmt::print("{:.3f}\n", each[each.size() / 2]);
  }
}
