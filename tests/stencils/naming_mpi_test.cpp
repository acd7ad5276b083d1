#include <cartwright/naming.hpp>

#include "support/mpi_test.hpp"

namespace cartwright::testing {
namespace {

/// MPI is row-major only; a column-major grid is MPI's with the axes reversed.
void expect_agreement_with_mpi(Order order) {
  const auto for_mpi = [&](std::vector<int> entries) {
    if (order == Order::column_major) std::ranges::reverse(entries);
    return entries;
  };
  const auto ours = [](int rank) { return rank == MPI_PROC_NULL ? no_rank : rank; };
  const int me = world().rank();
  Random random(4);
  for (int trial = 0; trial < 20; ++trial) {
    const int dimension = random.between(1, 4);
    const std::vector<bool> periods = random.coins(dimension);
    const CartesianNaming naming(random.dims(dimension, world().size()), periods, order);
    MPI_Comm cart = MPI_COMM_NULL;
    MPI_Cart_create(MPI_COMM_WORLD, dimension, for_mpi(naming.dims()).data(),
                    for_mpi({periods.begin(), periods.end()}).data(), /*reorder=*/0, &cart);

    Coords coords(dimension);
    MPI_Cart_coords(cart, me, dimension, coords.data());
    EXPECT_EQ(for_mpi(naming.coords(me)), coords);

    Coords wrapping = naming.coords(me);
    for (int axis = 0; axis < dimension; ++axis) {
      if (periods[axis]) wrapping[axis] += random.between(-9, 9);
      for (int steps = -3; steps <= 3; ++steps) {
        Offset offset(dimension, 0);
        offset[axis] = steps;
        Shift shift{};
        MPI_Cart_shift(cart, order == Order::row_major ? axis : dimension - 1 - axis, steps,
                       &shift.source, &shift.destination);
        EXPECT_EQ(naming.offset_shift(me, offset),
                  (Shift{ours(shift.source), ours(shift.destination)}));
      }
    }
    int rank = 0;
    MPI_Cart_rank(cart, for_mpi(wrapping).data(), &rank);
    EXPECT_EQ(naming.rank(wrapping), rank);
    MPI_Comm_free(&cart);
  }
}

TEST(Naming, RowMajorAgreesWithMpi) { expect_agreement_with_mpi(Order::row_major); }
TEST(Naming, ColumnMajorAgreesWithMpi) { expect_agreement_with_mpi(Order::column_major); }

}  // namespace
}  // namespace cartwright::testing
