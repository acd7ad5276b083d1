#include "bench/halo_by_hand.hpp"

#include <cartwright/mapping/mpi.hpp>

#include "bench/plain_mpi.hpp"

#include <algorithm>
#include <tuple>

namespace cartwright::bench {
namespace {

/// It sends `inner` in one direction and receives `ghosts` from the opposite side.
struct Edge {
  Shift ranks;
  Box inner;
  Box ghosts;
};

/// Whether a read at `offset` can leave a block on all the sides that `direction` names.
bool reaches(const Offset& offset, const Offset& direction) {
  return std::ranges::equal(offset, direction,
                            [](int step, int side) { return side == 0 || step * side > 0; });
}

std::vector<Edge> find_edges(int rank, const HaloBlock& block) {
  const RankGrid& grid = block.grid();
  const Box& owned = block.owned();
  std::vector<Edge> edges;
  for (const Offset& direction : moore(grid.naming.dimension()).neighbors()) {
    const auto needs_it = [&](const Offset& offset) { return reaches(offset, negated(direction)); };
    if (std::ranges::none_of(grid.stencil.offsets(), needs_it)) continue;
    Edge edge{grid.naming.offset_shift(rank, direction), owned, owned};
    for (int axis = 0; axis < grid.naming.dimension(); ++axis) {
      const int depth = grid.stencil.radius(axis);
      const int begin = owned.begin[axis];
      const int end = owned.end[axis];
      if (direction[axis] > 0) {
        edge.inner = edge.inner.with_range(axis, end - depth, end);
        edge.ghosts = edge.ghosts.with_range(axis, begin - depth, begin);
      } else if (direction[axis] < 0) {
        edge.inner = edge.inner.with_range(axis, begin, begin + depth);
        edge.ghosts = edge.ghosts.with_range(axis, end, end + depth);
      }
    }
    edges.push_back(edge);
  }
  return edges;
}

Subarray subarray_in(const Box& whole, const Box& part) {
  Subarray subarray;
  for (int axis = 2; axis >= 0; --axis) {
    subarray.whole.push_back(whole.extent(axis));
    subarray.start.push_back(part.begin[axis] - whole.begin[axis]);
    subarray.extents.push_back(part.extent(axis));
  }
  return subarray;
}

/// The first cell of a box in some array, and that array's strides.
struct Corner {
  Corner(double* first_cell, const Box& array)
      : first(first_cell), y_stride(array.extent(0)), z_stride(y_stride * array.extent(1)) {}

  double* first;
  std::ptrdiff_t y_stride;
  std::ptrdiff_t z_stride;
};

void copy(const Box& box, const Corner from, const Corner to) {
  const int width = box.extent(0);
  const int rows = box.extent(1);
  for (int z = 0; z < box.extent(2); ++z) {
    const double* in = from.first + z * from.z_stride;
    double* out = to.first + z * to.z_stride;
    if (width == 1) {
      for (int y = 0; y < rows; ++y) out[y * to.y_stride] = in[y * from.y_stride];
    } else {
      for (int y = 0; y < rows; ++y) {
        std::copy_n(in + y * from.y_stride, width, out + y * to.y_stride);
      }
    }
  }
}

struct Transfer {
  int peer;
  int tag;
  Box box;
  Corner cells;
  std::vector<double> packed = std::vector<double>(box.size());
};

}  // namespace

Variant exchange_with_datatypes(MPI_Comm comm, const std::shared_ptr<HaloBlock>& block) {
  const std::vector<Edge> edges = find_edges(rank_in(comm), *block);
  Neighborhood neighbors;
  std::vector<Shared<MPI_Datatype>> types;
  const auto type_of = [&](const Box& part) {
    return *types.emplace_back(commit(subarray_in(block->whole(), part)));
  };
  std::vector<MPI_Datatype> sent;
  std::vector<MPI_Datatype> received;
  for (const auto& [ranks, inner, ghosts] : edges) {
    neighbors.sources.push_back(ranks.source);
    neighbors.destinations.push_back(ranks.destination);
    if (ranks.destination != no_rank) sent.push_back(type_of(inner));
    if (ranks.source != no_rank) received.push_back(type_of(ghosts));
  }
  // MPI refuses null lists, even on a rank without neighbors.
  sent.resize(edges.size(), MPI_DOUBLE);
  received.resize(edges.size(), MPI_DOUBLE);
  const std::vector<int> ones(edges.size(), 1);
  const std::vector<MPI_Aint> zeros(edges.size(), 0);
  const DistGraph graph = make_dist_graph(comm, neighbors);
  const auto exchange = [=, values = block->bytes(), keep = types] {
    MPI_Neighbor_alltoallw(values, ones.data(), zeros.data(), sent.data(), values, ones.data(),
                           zeros.data(), received.data(), *graph.comm);
  };
  return {block, in_a_loop(exchange), graph.known_fault};
}

Variant exchange_packed(MPI_Comm comm, const std::shared_ptr<HaloBlock>& block) {
  const auto corner = [&](const Box& box) { return Corner(block->at(box.begin), block->whole()); };
  const std::vector<Edge> edges = find_edges(rank_in(comm), *block);
  std::vector<Transfer> sends;
  std::vector<Transfer> receives;
  std::vector<std::tuple<Box, Corner, Corner>> copies;
  for (int tag = 0; tag < std::ssize(edges); ++tag) {
    const auto& [ranks, inner, ghosts] = edges[tag];
    if (ranks.destination == rank_in(comm)) {
      copies.emplace_back(inner, corner(inner), corner(ghosts));
      continue;
    }
    if (ranks.destination != no_rank)
      sends.push_back({ranks.destination, tag, inner, corner(inner)});
    if (ranks.source != no_rank) receives.push_back({ranks.source, tag, ghosts, corner(ghosts)});
  }
  std::vector<MPI_Request> requests(sends.size() + receives.size());
  auto exchange = [=]() mutable {
    MPI_Request* request = requests.data();
    for (auto& [peer, tag, box, cells, packed] : receives)
      MPI_Irecv(packed.data(), static_cast<int>(packed.size()), MPI_DOUBLE, peer, tag, comm,
                request++);
    for (auto& [peer, tag, box, cells, packed] : sends) {
      copy(box, cells, {packed.data(), box});
      MPI_Isend(packed.data(), static_cast<int>(packed.size()), MPI_DOUBLE, peer, tag, comm,
                request++);
    }
    for (const auto& [box, from, to] : copies) copy(box, from, to);
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
    for (auto& [peer, tag, box, cells, packed] : receives) copy(box, {packed.data(), box}, cells);
  };
  return {block, in_a_loop(std::move(exchange))};
}

}  // namespace cartwright::bench
