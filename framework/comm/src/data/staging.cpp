#include "data/staging.hpp"

#include "data/device.hpp"

namespace cartwright::detail {
namespace {

/// So that the next row is aligned for any value.
std::size_t room_for_row(const Wire& wire) {
  constexpr std::size_t alignment = 64;
  return (wire.size() + alignment - 1) / alignment * alignment;
}

std::size_t room_for_rows(const std::vector<Wire*>& wires) {
  std::size_t bytes = 0;
  for (const Wire* wire : wires) bytes += room_for_row(*wire);
  return bytes;
}

}  // namespace

Staging::Staging(Direction direction, const Wires& wires)
    : host_bytes_(room_for_rows(wires.through_host)) {
  if (host_bytes_ > 0) host_rows_ = allocate_pinned(host_bytes_);
  if (wires.on_device.empty() && wires.through_host.size() == 1 &&
      wires.through_host.front()->is_contiguous()) {  // it is its own row on the device
    Wire& lone = *wires.through_host.front();
    device_rows_ = {lone.parts().owner, lone.parts().pieces.front().data};
    host_bytes_ = lone.size();
    lone.take_row(host_rows_);
    return;
  }

  device_rows_ = allocate_on_device(host_bytes_ + room_for_rows(wires.on_device));
  std::vector<DeviceCopies::Copy> copies;
  std::size_t offset = 0;
  const auto add = [&](Wire& wire, const std::shared_ptr<std::byte>& rows) {
    std::byte* packed = device_rows_.get() + offset;
    for (const Strided& piece : wire.parts().pieces) {
      const Runs packing(packed_like(piece), piece);
      copies.push_back(direction == Direction::outgoing
                           ? DeviceCopies::Copy{packing, {packed, piece.data}}
                           : DeviceCopies::Copy{packing.reversed(), {piece.data, packed}});
      packed += packing.bytes();
    }
    wire.take_row({rows, rows.get() + offset});
    offset += room_for_row(wire);
  };
  for (Wire* wire : wires.through_host) add(*wire, host_rows_);
  for (Wire* wire : wires.on_device) add(*wire, device_rows_);
  copies_ = DeviceCopies(std::move(copies));
}

void Staging::pack() const {
  copies_.launch();
  if (host_rows_) queue_copy_to_host(host_rows_.get(), device_rows_.get(), host_bytes_);
  wait_for_queue();
}

void Staging::unpack() const {
  if (host_rows_) queue_copy_to_device(device_rows_.get(), host_rows_.get(), host_bytes_);
  copies_.launch();
}

}  // namespace cartwright::detail
