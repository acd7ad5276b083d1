#pragma once

#include "data/device.hpp"
#include "data/mpi_types.hpp"
#include "data/strided_plan.hpp"
#include "data/wire.hpp"

namespace cartwright::detail {

/// The buffer of one point-to-point message, as MPI takes it: in place, packed, or by a derived
/// type, whichever is fastest.
class Parcel {
 public:
  enum class Use {
    during_call,
    after_call,
    copy,  ///< during the call, and packed in any case
  };

  Parcel(const DataRef& data, const CommOptions& options, StridedPlans& plans, Use use)
      : address_(data.address), bytes_(data.bytes) {
    if (data.bytes > 0 &&
        (!data.in_wire_order || options.all_on_device || use != Use::during_call)) {
      prepare(data, options, plans, use);
    }
  }

  [[nodiscard]] void* address() const { return address_; }
  [[nodiscard]] int count() const { return derived_ == MPI_DATATYPE_NULL ? bytes_.count() : 1; }
  [[nodiscard]] MPI_Datatype type() const {
    return derived_ == MPI_DATATYPE_NULL ? bytes_.type() : derived_;
  }

  [[nodiscard]] bool is_in_place() const { return plan_ == nullptr && !on_device_; }

  void before_sending() const {
    if (row_) copy_strided(plan_->packing, address_, data_, /*on_device=*/false);
    if (on_device_) on_device_->pack();
  }
  void before_receiving() const {
    if (on_device_) fence_device();  // kernels may still read what MPI will write
  }
  void after_receiving(std::size_t bytes) const {
    if (row_ || on_device_) unpack(bytes);
  }

 private:
  void prepare(const DataRef& data, const CommOptions& options, StridedPlans& plans, Use use);
  void unpack(std::size_t bytes) const;

  std::byte* address_;
  MpiBytes bytes_;
  MPI_Datatype derived_ = MPI_DATATYPE_NULL;
  std::shared_ptr<const void> owner_;
  std::unique_ptr<Wire> on_device_;

  // Of host data that is not in place.
  std::shared_ptr<const StridedPlan> plan_;
  std::byte* data_ = nullptr;
  std::unique_ptr<std::byte[]> row_;
};

}  // namespace cartwright::detail
