#pragma once

#include "data/strided_copy.hpp"

#include <mpi.h>

#include <memory>
#include <vector>

namespace cartwright::detail {

/// How messages from and to host buffers of one shape reach MPI.
struct StridedPlan {
  explicit StridedPlan(const Strided& buffer);
  StridedPlan(const StridedPlan&) = delete;
  StridedPlan& operator=(const StridedPlan&) = delete;
  ~StridedPlan();

  Strided shape;
  Runs packing;
  Runs unpacking;
  MPI_Datatype derived = MPI_DATATYPE_NULL;  // if MPI is faster with that than we are at packing
};

/// The plans of the latest messages, since making one takes as long as a short message.
class StridedPlans {
 public:
  const std::shared_ptr<const StridedPlan>& for_shape(const Strided& shape);

 private:
  std::vector<std::shared_ptr<const StridedPlan>> plans_;  // the last used last
};

}  // namespace cartwright::detail
