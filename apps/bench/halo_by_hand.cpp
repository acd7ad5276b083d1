#include "bench/halo_by_hand.hpp"

#include <cartwright/mapping/mpi.hpp>

#include "bench/plain_mpi.hpp"

#include <algorithm>
#include <deque>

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

std::vector<Edge> find_edges(int rank, const RankGrid& grid, const Box& owned) {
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

class DatatypeExchange {
 public:
  DatatypeExchange(MPI_Comm comm, const std::vector<Edge>& edges, HaloBlock& block)
      : values_(block.values().data()),
        graph_(comm, neighbors_of(edges)),
        ones_(edges.size(), 1),
        zeros_(edges.size(), 0) {
    // MPI refuses null lists, even on a rank without neighbors.
    sent_.reserve(edges.size());
    received_.reserve(edges.size());
    for (const Edge& edge : edges) {
      if (edge.ranks.destination != no_rank) sent_.push_back(commit(block.whole(), edge.inner));
      if (edge.ranks.source != no_rank) received_.push_back(commit(block.whole(), edge.ghosts));
    }
  }

  [[nodiscard]] const DistGraph& graph() const { return graph_; }

  void run() const {
    MPI_Neighbor_alltoallw(values_, ones_.data(), zeros_.data(), sent_.data(), values_,
                           ones_.data(), zeros_.data(), received_.data(), graph_.handle());
  }

 private:
  static Neighborhood neighbors_of(const std::vector<Edge>& edges) {
    Neighborhood neighbors;
    for (const Edge& edge : edges) {
      neighbors.sources.push_back(edge.ranks.source);
      neighbors.destinations.push_back(edge.ranks.destination);
    }
    return neighbors;
  }

  MPI_Datatype commit(const Box& whole, const Box& part) {
    Subarray subarray;
    for (int axis = 2; axis >= 0; --axis) {
      subarray.whole.push_back(whole.extent(axis));
      subarray.start.push_back(part.begin[axis] - whole.begin[axis]);
      subarray.extents.push_back(part.extent(axis));
    }
    return types_.emplace_back(subarray).handle();
  }

  double* values_;
  DistGraph graph_;
  std::deque<Datatype> types_;
  std::vector<MPI_Datatype> sent_;
  std::vector<MPI_Datatype> received_;
  std::vector<int> ones_;
  std::vector<MPI_Aint> zeros_;
};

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

class PackedExchange {
 public:
  PackedExchange(MPI_Comm comm, const std::vector<Edge>& edges, HaloBlock& block) : comm_(comm) {
    const auto corner = [&](const Box& box) { return Corner(block.at(box.begin), block.whole()); };
    for (int tag = 0; tag < std::ssize(edges); ++tag) {
      const auto& [ranks, inner, ghosts] = edges[tag];
      if (ranks.destination == rank_in(comm)) {
        copies_.push_back({inner, corner(inner), corner(ghosts)});
        continue;
      }
      const std::vector<double> packed(inner.size());
      if (ranks.destination != no_rank) {
        sends_.push_back({ranks.destination, tag, inner, corner(inner), packed});
      }
      if (ranks.source != no_rank) {
        receives_.push_back({ranks.source, tag, ghosts, corner(ghosts), packed});
      }
    }
    requests_.resize(sends_.size() + receives_.size());
  }

  void run() {
    MPI_Request* request = requests_.data();
    for (auto& [peer, tag, box, cells, packed] : receives_) {
      MPI_Irecv(packed.data(), static_cast<int>(packed.size()), MPI_DOUBLE, peer, tag, comm_,
                request++);
    }
    for (auto& [peer, tag, box, cells, packed] : sends_) {
      copy(box, cells, {packed.data(), box});
      MPI_Isend(packed.data(), static_cast<int>(packed.size()), MPI_DOUBLE, peer, tag, comm_,
                request++);
    }
    for (const auto& [box, from, to] : copies_) copy(box, from, to);
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
    for (auto& [peer, tag, box, cells, packed] : receives_) copy(box, {packed.data(), box}, cells);
  }

 private:
  struct Transfer {
    int peer;
    int tag;
    Box box;
    Corner cells;
    std::vector<double> packed;
  };
  struct LocalCopy {
    Box box;
    Corner from;
    Corner to;
  };

  MPI_Comm comm_;
  std::vector<Transfer> sends_;
  std::vector<Transfer> receives_;
  std::vector<LocalCopy> copies_;
  std::vector<MPI_Request> requests_;
};

}  // namespace

Variant exchange_with_datatypes(MPI_Comm comm, const RankGrid& grid,
                                const std::shared_ptr<HaloBlock>& block) {
  const auto exchange = std::make_shared<DatatypeExchange>(
      comm, find_edges(rank_in(comm), grid, block->owned()), *block);
  return {block, in_a_loop([exchange] { exchange->run(); }), exchange->graph().known_fault()};
}

Variant exchange_packed(MPI_Comm comm, const RankGrid& grid,
                        const std::shared_ptr<HaloBlock>& block) {
  const auto exchange = std::make_shared<PackedExchange>(
      comm, find_edges(rank_in(comm), grid, block->owned()), *block);
  return {block, in_a_loop([exchange] { exchange->run(); })};
}

}  // namespace cartwright::bench
