#pragma once

#include <cartwright/grid/halo.hpp>
#include <cartwright/grid/reduce.hpp>
#include <cartwright/solvers/flow_problem.hpp>

#include "addresses.hpp"

#include <memory>
#include <optional>
#include <vector>

namespace cartwright::detail {

class FluidStore;
class SlotMap;

/// Calls `work` with a value of the floating-point type.
template <class Work>
decltype(auto) in_precision(Precision precision, const Work& work) {
  return precision == Precision::float32 ? work(float{}) : work(double{});
}

/// One set of populations, stored as their differences from those of the fluid at rest, which keeps
/// the digits of a float for the flow.
class Populations {
 public:
  /// With `ghosts_stream`, what ghosts beyond the faces emit reaches other ranks too. Those of the
  /// fluid alone have no memory until `allocate`. Collective.
  Populations(const Grid& grid, Precision precision, Stored stored, bool ghosts_stream);
  Populations(const Populations&) = delete;
  Populations& operator=(const Populations&) = delete;
  ~Populations();

  /// Collective.
  void allocate(SlotMap slots);

  /// If all cells are stored.
  static double bytes_per_rank(const Grid& grid, int directions, Precision precision);

  [[nodiscard]] const Grid& grid() const { return grid_; }
  [[nodiscard]] const Addresses& addresses() const { return addresses_; }
  [[nodiscard]] Precision precision() const { return precision_; }
  [[nodiscard]] bool is_sparse() const { return !whole_; }

  [[nodiscard]] int bytes_per_cell() const {
    return addresses_.directions * (precision_ == Precision::float32 ? 4 : 8);
  }

  template <class Real>
  [[nodiscard]] Real* data() const {
    return static_cast<Real*>(data_);
  }

  /// The cells from which nothing streams through the exchange.
  [[nodiscard]] Box core() const;

  /// What the collisions run over: cells, or else slots.
  struct Parts {
    Box all;
    Box core;
    std::vector<Box> shell;
  };
  [[nodiscard]] const Parts& parts() const { return parts_; }

  /// How far the rim of a blocked pass grows with each step.
  [[nodiscard]] Cell reach() const;

  /// Sends what the cells outside the core have streamed across the block's faces and edges.
  [[nodiscard]] Exchange start_exchange(Parity reached) const;

  /// Puts what has arrived in its places.
  void finish_exchange(Parity reached) const;

 private:
  struct Whole {
    AnyField field;
    HaloPlan to_ghosts;
    HaloPlan to_owners;
  };

  Grid grid_;
  Precision precision_;
  Addresses addresses_{};
  void* data_ = nullptr;
  Parts parts_;
  std::optional<Whole> whole_;
  std::unique_ptr<FluidStore> fluid_;
};

/// Calls a kernel of cells from a loop over slots. Padding gives zeros.
template <class Function>
struct AtSlots {
  Slots slots;
  Function function;

  KOKKOS_FORCEINLINE_FUNCTION std::invoke_result_t<Function, Cell> operator()(Cell packed) const {
    const std::int64_t index = slots.cells[Slots::at(packed)];
    if (index == Slots::padding) return std::invoke_result_t<Function, Cell>();
    return function(slots.owned.cell(index));
  }
};

/// The exact sum of a kernel over the slots of all ranks, which are the cells of the fluid.
template <class Function>
auto sum_over_slots(const Populations& flow, const Function& function) {
  return reduce_cells(op::sum, flow.grid().comm(), flow.parts().all,
                      AtSlots<Function>{flow.addresses().slots, function});
}

}  // namespace cartwright::detail
