#pragma once

#include <cartwright/comm/buffer.hpp>

#include <algorithm>
#include <span>

namespace cartwright::detail {

/// A buffer's bytes as MPI and HDF5 take them: in a row, in host memory. Contiguous host data is
/// used where it lies; anything else has a copy here.
class Wire {
 public:
  explicit Wire(const ConstBuffer& buffer);

  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }

  /// From the buffer to `bytes()`.
  void pack() const;

  /// From `bytes()` to the buffer.
  void unpack() const;

 private:
  BufferParts parts_;
  std::span<std::byte> bytes_;
  Kokkos::View<std::byte*, Kokkos::HostSpace> host_copy_;
  Kokkos::View<std::byte*, MemorySpace> device_copy_;
};

/// Calls `transfer(data, count)` on parts that MPI's int counts can describe.
template <class Transfer>
void in_int_counts(std::span<std::byte> bytes, Transfer transfer) {
  constexpr std::size_t most = std::size_t{1} << 30U;
  for (std::size_t done = 0; done < bytes.size(); done += most) {
    transfer(bytes.data() + done, static_cast<int>(std::min(most, bytes.size() - done)));
  }
}

}  // namespace cartwright::detail
