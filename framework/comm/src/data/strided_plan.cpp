#include "data/strided_plan.hpp"

#include "data/mpi_types.hpp"
#include "system/handle.hpp"

#include <algorithm>

namespace cartwright::detail {
namespace {

constexpr std::size_t most_plans = 64;

/// MPI copies a derived type straight into its own buffers, and the receiver unpacks one part of a
/// long message while the sender packs the next. But it spends far more time on each run.
bool is_faster_as_derived_type(const Runs& runs) {
  if (runs.axes == 0 || runs.run_bytes > most_counted_bytes || runs.count > most_counted_bytes) {
    return false;
  }
  const std::size_t shortest_run = runs.bytes() < 4000                    ? 64
                                   : runs.bytes() < std::size_t{1} << 20U ? 32
                                                                          : 8;
  return runs.run_bytes >= shortest_run;
}

MPI_Datatype derived_type(const Runs& runs) {
  // Open MPI has fast loops for runs of a few words.
  const std::size_t unit = runs.run_bytes % sizeof(std::uint64_t) == 0 ? sizeof(std::uint64_t) : 1;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(static_cast<int>(runs.run_bytes / unit), unit == 1 ? MPI_BYTE : MPI_UINT64_T,
                      &type);
  for (int axis = 0; axis < runs.axes; ++axis) {
    MPI_Datatype inner = type;
    MPI_Type_create_hvector(static_cast<int>(runs.extents[axis]), 1,
                            static_cast<MPI_Aint>(runs.from_strides[axis]), inner, &type);
    MPI_Type_free(&inner);
  }
  MPI_Type_commit(&type);
  return type;
}

bool have_one_shape(const Strided& a, const Strided& b) {
  if (a.axes != b.axes) return false;
  for (int axis = 0; axis < a.axes; ++axis) {
    if (a.extents[axis] != b.extents[axis] || a.strides[axis] != b.strides[axis]) return false;
  }
  return true;
}

}  // namespace

StridedPlan::StridedPlan(const Strided& buffer)
    : shape(buffer), packing(packed_like(buffer), buffer), unpacking(packing.reversed()) {
  if (is_faster_as_derived_type(packing)) derived = derived_type(packing);
}

StridedPlan::~StridedPlan() {
  if (derived != MPI_DATATYPE_NULL && mpi_is_running()) MPI_Type_free(&derived);
}

const std::shared_ptr<const StridedPlan>& StridedPlans::for_shape(const Strided& shape) {
  for (auto plan = plans_.rbegin(); plan != plans_.rend(); ++plan) {
    if (!have_one_shape((*plan)->shape, shape)) continue;
    if (plan != plans_.rbegin()) std::rotate(plans_.rbegin(), plan, std::next(plan));
    return plans_.back();
  }
  if (plans_.size() == most_plans) plans_.erase(plans_.begin());
  return plans_.emplace_back(std::make_shared<StridedPlan>(shape));
}

}  // namespace cartwright::detail
