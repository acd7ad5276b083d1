#include "data/parcel.hpp"

#include <array>

namespace cartwright::detail {

void Parcel::prepare(const DataRef& data, const CommOptions& options, StridedPlans& plans,
                     Use use) {
  if (data.kind->on_device || options.all_on_device) {
    on_device_ = std::make_unique<Wire>(data.parts(use == Use::after_call), options);
    on_device_->make_row(use == Use::copy    ? Wire::Row::own_copy
                         : options.gpu_aware ? Wire::Row::on_device
                                             : Wire::Row::on_host);
    address_ = on_device_->row();
    return;
  }
  if (use == Use::after_call) owner_ = data.kind->keep(data.object);
  const Strided shape = data.kind->shape(owner_ ? owner_.get() : data.object);
  address_ = data_ = shape.data;
  if (data.in_wire_order && use != Use::copy) return;
  plan_ = plans.for_shape(shape);
  if (use != Use::copy) derived_ = plan_->derived;
  if (derived_ != MPI_DATATYPE_NULL) return;
  row_ = std::make_unique_for_overwrite<std::byte[]>(data.bytes);
  address_ = row_.get();
}

void Parcel::unpack(std::size_t bytes) const {
  if (!row_) return on_device_->unpack(std::array{ByteRange{0, bytes}});
  if (bytes == plan_->unpacking.bytes()) {
    return copy_strided(plan_->unpacking, data_, address_, /*on_device=*/false);
  }
  // Only a buffer with one axis takes a shorter message.
  Runs runs = plan_->unpacking;
  runs.count = runs.extents[0] = bytes / runs.run_bytes;
  copy_strided(runs, data_, address_, /*on_device=*/false);
}

}  // namespace cartwright::detail
