#pragma once

#include "data/device_copies.hpp"
#include "data/wire.hpp"

#include <vector>

namespace cartwright::detail {

/// The rows of all device buffers that a call sends, or of all that it receives. They lie side by
/// side, so that one kernel packs or unpacks them, and one copy takes them to or from the host.
class Staging {
 public:
  enum class Direction { outgoing, incoming };

  struct Wires {
    std::vector<Wire*> through_host;
    std::vector<Wire*> on_device;  ///< for an MPI that takes their rows there

    [[nodiscard]] bool empty() const { return through_host.empty() && on_device.empty(); }
  };

  /// Gives the wires their rows. Incoming ones must not share memory, and are written whole.
  Staging(Direction direction, const Wires& wires);

  /// Fills the outgoing rows, and waits for that.
  void pack() const;

  /// Queues the way from the incoming rows to their buffers.
  void unpack() const;

 private:
  DeviceCopies copies_;
  std::shared_ptr<std::byte> device_rows_;
  std::shared_ptr<std::byte> host_rows_;  // pinned, for the first of the device's
  std::size_t host_bytes_;
};

}  // namespace cartwright::detail
