#include "data/wire.hpp"

#include "data/device.hpp"
#include "data/sharing.hpp"

#include <cstdint>
#include <cstring>

namespace cartwright::detail {

std::size_t Strided::bytes() const {
  std::size_t total = 1;
  for (int axis = 0; axis < axes; ++axis) total *= extents[axis];
  return total;
}

std::size_t BufferParts::bytes() const {
  std::size_t total = 0;
  for (const Strided& piece : pieces) total += piece.bytes();
  return total;
}

BufferParts DataRef::parts(bool keep) const {
  if (kind == nullptr) return {};
  std::shared_ptr<const void> owner = keep ? kind->keep(object) : nullptr;
  return {{kind->shape(owner ? owner.get() : object)}, kind->on_device, std::move(owner)};
}

std::shared_ptr<std::byte> allocate_on_host(std::size_t bytes) {
  return {new std::byte[bytes], std::default_delete<std::byte[]>()};
}

bool may_overlap(const DataRef& a, const DataRef& b) {
  const auto begins_before_end = [](const DataRef& first, const DataRef& second) {
    const auto begin = reinterpret_cast<std::uintptr_t>(first.address);
    return second.in_wire_order
               ? begin < reinterpret_cast<std::uintptr_t>(second.address) + second.bytes
               : begin <= last_byte(second.kind->shape(second.object));
  };
  return a.bytes > 0 && b.bytes > 0 && begins_before_end(a, b) && begins_before_end(b, a);
}

Wire::Wire(BufferParts parts, const CommOptions& options)
    : parts_(std::move(parts)), size_(parts_.bytes()) {
  if (size_ == 0) {
    parts_ = {};
    return;
  }
  parts_.on_device = parts_.on_device || options.all_on_device;
  packing_.reserve(parts_.pieces.size());
  for (const Strided& piece : parts_.pieces) packing_.emplace_back(packed_like(piece), piece);
  contiguous_ = packing_.size() == 1 && packing_.front().axes == 0;
  in_place_ = contiguous_ && !on_device();
  if (in_place_) row_ = parts_.pieces.front().data;
}

void Wire::gather(std::byte* row) const {
  for (std::size_t i = 0; i < packing_.size(); ++i) {
    copy_strided(packing_[i], row, parts_.pieces[i].data, on_device());
    row += packing_[i].bytes();
  }
}

void Wire::scatter(const std::byte* row) const {
  for (std::size_t i = 0; i < packing_.size(); ++i) {
    copy_strided(packing_[i].reversed(), parts_.pieces[i].data, row, on_device());
    row += packing_[i].bytes();
  }
}

std::byte* Wire::device_row() const {
  if (contiguous_) return parts_.pieces.front().data;
  if (!device_copy_) device_copy_ = allocate_on_device(size_);
  return device_copy_.get();
}

void Wire::read_into(std::byte* row) const {
  if (!on_device()) return gather(row);
  if (!contiguous_) gather(device_row());
  copy_to_host(row, device_row(), size_);
}

void Wire::write_from(const std::byte* row) const {
  if (!on_device()) return scatter(row);
  copy_to_device(device_row(), row, size_);
  if (!contiguous_) scatter(device_row());
}

void Wire::make_row(Row where) {
  if (size_ == 0 || copy_ || (in_place_ && where != Row::own_copy)) return;
  row_on_device_ = where == Row::on_device && on_device();
  in_place_ = row_on_device_ && contiguous_;
  if (row_on_device_) {
    row_ = device_row();
    copy_ = device_copy_;
  } else {
    copy_ = on_device() ? allocate_pinned(size_) : allocate_on_host(size_);
    row_ = copy_.get();
  }
}

void Wire::take_row(std::shared_ptr<std::byte> row) {
  copy_ = std::move(row);
  row_ = copy_.get();
  in_place_ = false;
}

void Wire::pack() const {
  if (row_on_device_) {
    if (!in_place_) gather(row_);
    fence_device();  // MPI knows nothing of the kernels that still read or write it
  } else if (!in_place_) {
    read_into(row_);
  }
}

void Wire::unpack() const {
  if (in_place_) return;
  if (row_on_device_) {
    scatter(row_);
    fence_device();  // before MPI may write to the row again
  } else {
    write_from(row_);
  }
}

bool Wire::is_covered_by(std::span<const ByteRange> ranges) const {
  std::size_t covered = 0;
  for (const ByteRange& range : ranges) covered += range.bytes;
  return covered == size_;
}

void Wire::unpack(std::span<const ByteRange> ranges) const {
  if (in_place_ || is_covered_by(ranges)) return unpack();
  if (row_on_device_) {
    // The device's row is also the space in which `read_into` and `write_from` pack.
    const std::shared_ptr<std::byte> arrived = allocate_on_host(size_);
    copy_to_host(arrived.get(), row_, size_);
    return write_ranges(arrived.get(), ranges);
  }
  write_ranges(row_, ranges);
}

void Wire::write_ranges(const std::byte* row, std::span<const ByteRange> ranges) const {
  const std::shared_ptr<std::byte> merged = allocate_on_host(size_);
  read_into(merged.get());
  for (const auto& [offset, bytes] : ranges)
    std::memcpy(merged.get() + offset, row + offset, bytes);
  write_from(merged.get());
}

}  // namespace cartwright::detail
