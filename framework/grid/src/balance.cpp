#include <cartwright/grid/balance.hpp>

#include <cartwright/error.hpp>
#include <cartwright/grid/for_each_cell.hpp>
#include <cartwright/text.hpp>

#include "choose_blocks.hpp"
#include "grid_state.hpp"

#include <fmt/format.h>

#include <numeric>

namespace cartwright {
namespace {

CellWeights own_weights(const Field<float>& work) {
  if (work.components() != 1 || work.at() != At::centers) {
    throw InputError(fmt::format("the field '{}' cannot give the work of the cells; that takes one "
                                 "component, at their centers",
                                 work.name()),
                     "weights");
  }
  const Box box = work.grid().owned();
  CellWeights part = detail::weights_for(box);
  const Kokkos::View<float*, Kokkos::HostSpace> on_host(part.values.data(), part.values.size());
  const auto packed = Kokkos::create_mirror_view(detail::MemorySpace(), on_host);
  const FieldView<float> values = work.view();
  for_each_cell(
      "cartwright::grid::pack_weights", box,
      KOKKOS_LAMBDA(Cell cell) { packed(index_in(box, cell)) = values(cell); });
  Kokkos::deep_copy(on_host, packed);
  return part;
}

}  // namespace

Grid balanced(const Communicator& comm, const GridSpec& spec, const Field<float>& work,
              Halos halos) {
  const Grid& held = work.grid();
  std::optional<CellWeights> part;
  comm.fail_together([&] {
    int relation = MPI_UNEQUAL;
    MPI_Comm_compare(comm.base().handle(), held.comm().handle(), &relation);
    if (held.decomposition().cells() != spec.cells || relation == MPI_UNEQUAL) {
      throw InputError(
          fmt::format("the field '{}' has {} cells on {} ranks, and the grid is to have {} on {}; "
                      "give the work on a grid of the same cells and the same ranks",
                      work.name(), format_extents(held.decomposition().cells()), held.comm().size(),
                      format_extents(spec.cells), comm.size()),
          "weights");
    }
    part = own_weights(work);
  });
  return Grid(detail::make_grid(comm, spec, std::move(part), halos));
}

Grid balanced(const Field<float>& work, Halos halos) {
  return balanced(work.grid().comm(), work.grid().state().spec, work, halos);
}

double imbalance(const Field<float>& work) {
  const Communicator comm = work.grid().comm().unchecked();
  const CellWeights part = own_weights(work);
  detail::greatest_weight_of_all(comm, part, work.grid().dimension());
  const double own = std::accumulate(part.values.begin(), part.values.end(), 0.0);
  // Every rank adds in the same order, so that all come to the same decision.
  const std::vector<double> all = comm.allgather(own);
  return std::ranges::max(all) * comm.size() / std::accumulate(all.begin(), all.end(), 0.0);
}

}  // namespace cartwright
