#pragma once

#include <cartwright/detail/device_list.hpp>

#include "slot_map.hpp"

#include <memory>

namespace cartwright::detail {

/// The populations of a rank's fluid, its tables, and the exchange of the links that it shares with
/// other ranks.
class FluidStore {
 public:
  /// Collective.
  FluidStore(const Grid& grid, Precision precision, SlotMap map);

  /// For so many cells of the fluid in a block of `cells`, without spare places.
  static double bytes_for(double fluid, double cells, int directions, Precision precision);

  [[nodiscard]] const Slots& slots() const { return slots_; }
  [[nodiscard]] void* data() const { return values_.data(); }

  [[nodiscard]] Exchange start_exchange(Parity reached) const;
  void finish_exchange(Parity reached) const;

 private:
  /// The links of all edges, one edge after the other, and the messages' bytes.
  struct Messages {
    DeviceList<Link> links;
    DeviceList<std::byte> values;
  };

  Precision precision_;
  DeviceList<std::uint8_t> numbers_;
  DeviceList<std::uint32_t> firsts_;
  DeviceList<std::int64_t> cells_;
  DeviceList<std::uint32_t> outers_;
  Slots slots_{};
  DeviceList<std::byte> values_;
  Messages sent_;
  Messages received_;
  std::shared_ptr<Request> request_;  // null on one rank
};

}  // namespace cartwright::detail
