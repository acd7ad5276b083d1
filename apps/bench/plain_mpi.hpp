#pragma once

// What a program without Cartwright has to make by hand.

#include <cartwright/naming.hpp>

#include <mpi.h>

#include <cstdint>
#include <string>
#include <vector>

namespace cartwright::bench {

/// A number of bytes as MPI's count and datatype.
struct Message {
  /// Throws an InputError if the count does not fit an int.
  explicit Message(std::int64_t bytes);

  int count;
  MPI_Datatype type;
};

/// A box in an array whose last axis runs fastest.
struct Subarray {
  std::vector<int> whole;
  std::vector<int> start;
  std::vector<int> extents;
};

/// A committed datatype for a subarray of doubles.
class Datatype {
 public:
  explicit Datatype(const Subarray& box);
  Datatype(const Datatype&) = delete;
  Datatype& operator=(const Datatype&) = delete;
  ~Datatype() { MPI_Type_free(&handle_); }

  [[nodiscard]] MPI_Datatype handle() const { return handle_; }

 private:
  MPI_Datatype handle_ = MPI_DATATYPE_NULL;
};

/// A dist graph on the ranks of `parent`, in their order. It leaves out the neighbors that are
/// `no_rank`, on which Open MPI 4.1 would crash.
class DistGraph {
 public:
  DistGraph(MPI_Comm parent, Neighborhood neighbors);
  DistGraph(const DistGraph&) = delete;
  DistGraph& operator=(const DistGraph&) = delete;
  ~DistGraph() { MPI_Comm_free(&handle_); }

  [[nodiscard]] MPI_Comm handle() const { return handle_; }

  /// For `Variant::known_fault`; the same on all ranks.
  [[nodiscard]] std::string known_fault() const;

 private:
  MPI_Comm handle_ = MPI_COMM_NULL;
  bool has_duplicate_edges_ = false;
};

/// Factors of `product` that are as equal as can be, the largest first.
std::vector<int> balanced_factors(int product, int count);

}  // namespace cartwright::bench
