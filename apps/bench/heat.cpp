#include <cartwright/text.hpp>

#include "bench/catalog.hpp"
#include "bench/plain_mpi.hpp"

#include <fmt/format.h>
#include <Kokkos_Core.hpp>

#include <array>
#include <cmath>

namespace cartwright::bench {
namespace {

using Temperatures = Kokkos::View<double***, Kokkos::LayoutRight, Kokkos::HostSpace>;
using Index = std::array<int, 3>;

constexpr int directions = 6;

/// Writes one explicit step to `next` and returns its highest temperature. Never inlined, so that
/// both variants run the same machine code; vectorized, so that it does not drown the messages.
[[gnu::noinline]] double diffuse(const Temperatures& u, const Temperatures& next) {
  const int cells = u.extent_int(0) - 2;
  const auto update_plane = [&](int i, double& hottest_so_far) {
    const std::ptrdiff_t row = cells + 2;
    const std::ptrdiff_t plane = row * row;
    double hottest = hottest_so_far;
    for (int j = 1; j < row - 1; ++j) {
      const double* in = &u(i, j, 0);
      double* out = &next(i, j, 0);
#pragma omp simd reduction(max : hottest)
      for (std::ptrdiff_t k = 1; k < row - 1; ++k) {
        const double around =
            in[k - plane] + in[k + plane] + in[k - row] + in[k + row] + in[k - 1] + in[k + 1];
        const double value = 0.25 * in[k] + 0.125 * around;
        out[k] = value;
        hottest = value > hottest ? value : hottest;
      }
    }
    hottest_so_far = hottest;
  };
  double hottest = 0;
  Kokkos::parallel_reduce("cartwright::bench::diffuse",
                          Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(1, cells + 1),
                          update_plane, Kokkos::Max<double, Kokkos::HostSpace>(hottest));
  return hottest;
}

/// One layer of cells across `axis`.
struct Layer {
  int axis;
  int index;
};

/// The layer `inner` goes to the destination, while `ghosts` comes from the opposite side.
struct Direction {
  Shift ranks;
  Layer inner;
  Layer ghosts;
};

/// A rank's cube of cells. It starts as a paraboloid, which one step raises by exactly 1.5, so both
/// variants must give the same bits.
struct Cube : Payload {
  Cube(CartesianNaming process_grid, int rank, int cells_a_side)
      : naming(std::move(process_grid)),
        coords(naming.coords(rank)),
        cells(cells_a_side),
        u("cartwright::bench::u", cells + 2, cells + 2, cells + 2),
        next("cartwright::bench::next", cells + 2, cells + 2, cells + 2) {
    for (int axis = 0; axis < 3; ++axis) {
      Offset up(3);
      up[axis] = 1;
      flows.push_back({naming.offset_shift(rank, up), {axis, cells}, {axis, 0}});
      flows.push_back({naming.offset_shift(rank, negated(up)), {axis, 1}, {axis, cells + 1}});
    }
  }

  void prepare(int stamp) override {
    for_each_index(0, cells + 1, [&](int i, int j, int k) {
      next(i, j, k) = u(i, j, k) = paraboloid(stamp, coords, {i, j, k});
    });
    for (const Direction& flow : flows) {
      if (flow.ranks.source != no_rank) Kokkos::deep_copy(view_of(flow.ghosts), -1.0);
    }
  }

  [[nodiscard]] bool is_right(int stamp) const override {
    constexpr double rise = 1.5;
    const Coords last_block = naming.coords(naming.size() - 1);
    bool right = hottest == paraboloid(stamp, last_block, {cells, cells, cells}) + rise;
    for_each_index(1, cells, [&](int i, int j, int k) {
      right = right && u(i, j, k) == paraboloid(stamp, coords, {i, j, k}) + rise;
    });
    return right;
  }

  [[nodiscard]] Kokkos::View<double**, Kokkos::LayoutStride, Kokkos::HostSpace> view_of(
      Layer layer) const {
    const std::pair inner(1, cells + 1);
    if (layer.axis == 0) return Kokkos::subview(u, layer.index, inner, inner);
    if (layer.axis == 1) return Kokkos::subview(u, inner, layer.index, inner);
    return Kokkos::subview(u, inner, inner, layer.index);
  }

  [[nodiscard]] Shared<MPI_Datatype> type_of(Layer layer) const {
    Subarray box{std::vector(3, cells + 2), std::vector(3, 1), std::vector(3, cells)};
    box.start[layer.axis] = layer.index;
    box.extents[layer.axis] = 1;
    return commit(box);
  }

  /// Returns the highest temperature on this rank.
  double advance() {
    const double local_hottest = diffuse(u, next);
    std::swap(u, next);
    return local_hottest;
  }

  CartesianNaming naming;
  Coords coords;
  int cells;
  std::vector<Direction> flows;
  Temperatures u;
  Temperatures next;
  double hottest = 0;  ///< of all ranks

 private:
  template <class Visit>
  static void for_each_index(int first, int last, const Visit& visit) {
    for (int i = first; i <= last; ++i) {
      for (int j = first; j <= last; ++j) {
        for (int k = first; k <= last; ++k) visit(i, j, k);
      }
    }
  }

  [[nodiscard]] double paraboloid(int stamp, const Coords& block, Index index) const {
    double value = stamp;
    for (int axis = 0; axis < 3; ++axis) {
      const double position = block[axis] * cells + index[axis];
      value += (axis + 1) * position * position;
    }
    return value;
  }
};

void step_on_views(const Communicator& comm, Cube& cube) {
  std::array<Request, std::size_t{2} * directions> requests;
  std::size_t count = 0;
  for (int tag = 0; tag < directions; ++tag) {
    const auto& [ranks, inner, ghosts] = cube.flows[tag];
    if (ranks.source != no_rank) {
      requests[count++] = comm.irecv(cube.view_of(ghosts), ranks.source, tag);
    }
    if (ranks.destination != no_rank) {
      requests[count++] = comm.isend(cube.view_of(inner), ranks.destination, tag);
    }
  }
  wait_all(std::span(requests).first(count));
  cube.hottest = comm.allreduce(cube.advance(), op::max);
}

/// Of a Direction's layers.
struct LayerTypes {
  Shared<MPI_Datatype> inner;
  Shared<MPI_Datatype> ghosts;
};

void step_on_plain_mpi(MPI_Comm comm, const std::vector<LayerTypes>& types, Cube& cube) {
  std::array<MPI_Request, std::size_t{2} * directions> requests{};
  int count = 0;
  for (int tag = 0; tag < directions; ++tag) {
    const Shift& ranks = cube.flows[tag].ranks;
    if (ranks.source != no_rank) {
      MPI_Irecv(cube.u.data(), 1, *types[tag].ghosts, ranks.source, tag, comm, &requests[count++]);
    }
    if (ranks.destination != no_rank) {
      MPI_Isend(cube.u.data(), 1, *types[tag].inner, ranks.destination, tag, comm,
                &requests[count++]);
    }
  }
  MPI_Waitall(count, requests.data(), MPI_STATUSES_IGNORE);
  const double local_hottest = cube.advance();
  MPI_Allreduce(&local_hottest, &cube.hottest, 1, MPI_DOUBLE, MPI_MAX, comm);
}

Variant heat_variant(const Communicator& world, const std::shared_ptr<Cube>& cube,
                     const std::string& name) {
  if (name != "mpi") return {cube, in_a_loop([world, cube] { step_on_views(world, *cube); })};
  std::vector<LayerTypes> types(directions);
  for (int tag = 0; tag < directions; ++tag)
    types[tag] = {cube->type_of(cube->flows[tag].inner), cube->type_of(cube->flows[tag].ghosts)};
  return {cube, in_a_loop([=, comm = world.handle()] { step_on_plain_mpi(comm, types, *cube); })};
}

}  // namespace

Benchmark heat_benchmark(const Communicator& world, const Options& /*options*/) {
  // The first cut goes across the rows, so that even two ranks trade the most scattered layers.
  const CartesianNaming naming(ascending_factors(world.size(), 3));
  const auto set_up = [=](std::int64_t cells) {
    const auto cube = std::make_shared<Cube>(naming, world.rank(), static_cast<int>(cells));
    return Trial{fmt::format("{0}x{0}x{0}", cells),
                 cells * cells * cells * std::int64_t{sizeof(double)},
                 std::bind_front(heat_variant, world, cube)};
  };
  return {.title = fmt::format("one step of exchange, update and allreduce on {} ranks",
                               format_extents(naming.dims())),
          .default_sizes = {8, 16, 32, 64},
          // With the ghosts, and as much for messages.
          .memory = [](double cells) { return 2 * sizeof(double) * std::pow(cells + 4, 3); },
          .set_up = set_up,
          .check_size = [](std::int64_t /*cells*/) {}};
}

}  // namespace cartwright::bench
