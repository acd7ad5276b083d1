#include <cartwright/comm/buffer.hpp>

#include "comm/strided_copy.hpp"
#include "comm/wire.hpp"

namespace cartwright {

std::size_t ConstBuffer::bytes() const {
  std::size_t total = 0;
  for (const detail::Strided& piece : parts_.pieces) total += piece.bytes();
  return total;
}

namespace detail {

std::size_t Strided::bytes() const {
  std::size_t total = 1;
  for (int axis = 0; axis < axes; ++axis) total *= extents[axis];
  return total;
}

Wire::Wire(const ConstBuffer& buffer) : parts_(buffer.parts()) {
  const std::size_t size = buffer.bytes();
  if (size == 0) return;
  if (!parts_.on_device && parts_.pieces.size() == 1 && is_packed(parts_.pieces.front())) {
    bytes_ = {parts_.pieces.front().data, size};
    return;
  }
  const auto uninitialized =
      Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("cartwright::comm::packed"));
  host_copy_ = decltype(host_copy_)(uninitialized, size);
  if (parts_.on_device) device_copy_ = decltype(device_copy_)(uninitialized, size);
  bytes_ = {host_copy_.data(), size};
}

void Wire::pack() const {
  if (host_copy_.size() == 0) return;
  std::byte* next = parts_.on_device ? device_copy_.data() : host_copy_.data();
  for (const Strided& piece : parts_.pieces) {
    copy_strided(packed_like(piece, next), piece, parts_.on_device);
    next += piece.bytes();
  }
  if (parts_.on_device) Kokkos::deep_copy(host_copy_, device_copy_);
}

void Wire::unpack() const {
  if (host_copy_.size() == 0) return;
  if (parts_.on_device) Kokkos::deep_copy(device_copy_, host_copy_);
  std::byte* next = parts_.on_device ? device_copy_.data() : host_copy_.data();
  for (const Strided& piece : parts_.pieces) {
    copy_strided(piece, packed_like(piece, next), parts_.on_device);
    next += piece.bytes();
  }
}

}  // namespace detail
}  // namespace cartwright
