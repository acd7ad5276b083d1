#pragma once

// What a program without Cartwright has to make by hand.

#include <cartwright/naming.hpp>

#include <mpi.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace cartwright::bench {

/// A number of bytes as MPI's count and datatype.
struct Message {
  int count;
  MPI_Datatype type;
};

/// Throws an InputError if the count does not fit an int.
Message message_of(std::int64_t bytes);

/// A box in an array whose last axis runs fastest.
struct Subarray {
  std::vector<int> whole;
  std::vector<int> start;
  std::vector<int> extents;
};

/// A handle of MPI's that is freed with its last copy.
template <class Handle>
using Shared = std::shared_ptr<const Handle>;

/// A committed datatype for a subarray of doubles.
Shared<MPI_Datatype> commit(const Subarray& box);

struct DistGraph {
  Shared<MPI_Comm> comm;
  std::string known_fault;  ///< for `Variant::known_fault`; the same on all ranks
};

/// A dist graph on the ranks of `parent`, in their order. It leaves out the neighbors that are
/// `no_rank`, on which Open MPI 4.1 would crash.
DistGraph make_dist_graph(MPI_Comm parent, Neighborhood neighbors);

/// Factors of `product` that are as equal as can be, the largest first.
std::vector<int> balanced_factors(int product, int count);

/// The same, the smallest first.
std::vector<int> ascending_factors(int product, int count);

}  // namespace cartwright::bench
