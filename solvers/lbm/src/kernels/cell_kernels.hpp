#pragma once

// What the passes over all cells do in one cell.

#include <cartwright/grid/for_each_cell.hpp>

#include "body_force.hpp"
#include "collisions.hpp"
#include "kernels.hpp"
#include "populations.hpp"
#include "row_walls.hpp"
#include "sparse/blocks.hpp"

namespace cartwright::detail {

/// The populations at one parity. Each direction is a run through memory.
template <class L, class Real>
class InPlace {
 public:
  static constexpr int directions = directions_of<L>;

  InPlace(const Populations& populations, Parity now)
      : data_(populations.data<Real>()),
        y_stride_(populations.addresses().y_stride),
        z_stride_(populations.addresses().z_stride),
        ring_(now == Parity::odd ? populations.addresses().ring : 0) {
    Addresses unjoined = populations.addresses();
    unjoined.ring = 0;
    for (int i = 0; i < directions; ++i) offsets_[i] = unjoined.place({}, i, now);
  }

  /// A row whose first cell is the origin.
  explicit InPlace(const Block<Real>& block)
      : data_(block.values), y_stride_(0), z_stride_(0), ring_(0), prefetches_(directions) {
    const auto address = [](const Real* values) {
      return static_cast<std::ptrdiff_t>(reinterpret_cast<std::uintptr_t>(values) / sizeof(Real));
    };
    for (int i = 0; i < directions; ++i) {
      offsets_[i] = std::ptrdiff_t{i} * Slots::lanes;
      ahead_[i] = address(block.upcoming) - address(block.values) + offsets_[i];
    }
  }

  void aim(Addresses addresses, const InTile& tile) {
    addresses.ring = 0;
    prefetches_ = 0;
    for (int i = tile.first_direction; !on_gpu && i < tile.end_direction; ++i)
      ahead_[prefetches_++] = addresses.place(tile.ahead, i, tile.parity);
  }

  KOKKOS_FORCEINLINE_FUNCTION void load(Cell cell, Real* f) const {
    unrolled<directions>([&]<int I>() { f[I] = at(cell, I); });
  }
  KOKKOS_FORCEINLINE_FUNCTION void store(Cell cell, const Real* f) const {
    unrolled<directions>([&]<int I>() { at(cell, opposite(I)) = f[I]; });
  }

  [[nodiscard]] bool has_rings() const { return ring_ != 0; }

  /// On a ring, the end cells use the ghost at one end for the cell at the other.
  KOKKOS_FORCEINLINE_FUNCTION void begin_row(Cell first) const {
    for_each_joint(first, [](Real& ghost, Real& owned) { ghost = owned; });
  }
  KOKKOS_FORCEINLINE_FUNCTION void end_row(Cell first) const {
    for_each_joint(first, [](Real& ghost, Real& owned) { owned = ghost; });
  }

  /// The hardware follows so many runs poorly.
  KOKKOS_FORCEINLINE_FUNCTION void prefetch(Cell cell) const {
    if (prefetches_ == along_the_row) {
      constexpr int bytes_ahead = 512;
      cell.x += bytes_ahead / static_cast<int>(sizeof(Real));
      return unrolled<directions>([&]<int I>() { cartwright::prefetch(&at(cell, I)); });
    }
    const Real* own = data_ + (cell.z * z_stride_ + cell.y * y_stride_ + cell.x);
    for (int i = 0; i < prefetches_; ++i) cartwright::prefetch(own + ahead_[i]);
  }

  /// The population `I` of any one cell, whether or not its row has begun.
  template <int I>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Real& of_lone(Cell cell) const {
    if constexpr (velocity_along<L, I, 0> > 0) cell.x += cell.x == 0 ? ring_ : 0;
    if constexpr (velocity_along<L, I, 0> < 0) cell.x -= cell.x == ring_ - 1 ? ring_ : 0;
    return at(cell, I);
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Real& at(Cell cell, int direction) const {
    return data_[cell.z * z_stride_ + cell.y * y_stride_ + cell.x + offsets_[direction]];
  }

  template <class Join>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_joint(Cell first, const Join& join) const {
    if (ring_ == 0) return;
    unrolled<directions>([&]<int I>() {
      Real* row = &at(first, I);
      if constexpr (velocity_along<L, I, 0> > 0) join(row[0], row[ring_]);
      if constexpr (velocity_along<L, I, 0> < 0) join(row[ring_ - 1], row[-1]);
    });
  }

  Real* data_;
  std::ptrdiff_t offsets_[directions];
  std::ptrdiff_t y_stride_;
  std::ptrdiff_t z_stride_;
  int ring_;
  static constexpr int along_the_row = -1;
  int prefetches_ = along_the_row;  // else so many of `ahead_`
  std::ptrdiff_t ahead_[on_gpu ? 1 : directions] = {};
};

/// The populations of the fluid alone, at one parity.
template <class L, class Real>
class InSlots {
 public:
  InSlots(const Populations& populations, Parity now)
      : data_(populations.data<Real>()), slots_(populations.addresses().slots), now_(now) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION const Slots& slots() const { return slots_; }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Real& at(std::ptrdiff_t slot, int direction) const {
    const std::ptrdiff_t inner =
        Slots::first_place(slot, directions_of<L>) + std::ptrdiff_t{direction} * Slots::lanes;
    return data_[now_ == Parity::odd && direction > 0 ? slots_.outers[inner] : inner];
  }

  /// Zeros in obstacles.
  KOKKOS_FORCEINLINE_FUNCTION void load(Cell cell, Real* f) const {
    if (!slots_.has(cell)) return unrolled<directions_of<L>>([&]<int I>() { f[I] = 0; });
    const std::ptrdiff_t slot = slots_.of(cell);
    unrolled<directions_of<L>>([&]<int I>() { f[I] = at(slot, I); });
  }

  [[nodiscard]] bool has_rings() const { return false; }
  KOKKOS_FORCEINLINE_FUNCTION void begin_row(Cell /*first*/) const {}
  KOKKOS_FORCEINLINE_FUNCTION void prefetch(Cell /*cell*/) const {}

 private:
  Real* data_;
  Slots slots_;
  Parity now_;
};

template <class L, class Real>
struct JoinRings {
  InPlace<L, Real> populations;
  KOKKOS_INLINE_FUNCTION void operator()(Cell first) const { populations.begin_row(first); }
};

/// Each of these does all that those before it do.
enum class Physics { plain, forced, turbulent };

template <class L, class Collision, Physics With, class Real>
KOKKOS_FORCEINLINE_FUNCTION void collide_cell(Real* f, Cell cell, const ForceView<Real>& force,
                                              const Relaxation<Real>& rates) {
  constexpr bool forced = With != Physics::plain;
  Real push[axes_of<L>] = {};
  if constexpr (forced) unrolled<axes_of<L>>([&]<int A>() { push[A] = force(cell, A); });
  const Moments<L, Real> moments(f);
  if constexpr (With == Physics::turbulent) {
    Collision::template collide<forced>(f, moments, push,
                                        with_eddy_viscosity(rates, stress_of(f, moments)));
  } else {
    Collision::template collide<forced>(f, moments, push, rates);
  }
}

/// A GPU's thread reads and writes its slot through the table.
template <class L, class Real, class Collision, Physics With>
struct CollideSlot {
  InSlots<L, Real> flow;
  ForceView<Real> force;
  Relaxation<Real> rates;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Cell packed) const {
    const std::ptrdiff_t slot = Slots::at(packed);
    Cell cell = force.first;
    if (force.y_stride != 0 && flow.slots().cells[slot] != Slots::padding)
      cell = flow.slots().owned.cell(flow.slots().cells[slot]);
    Real f[directions_of<L>];
    unrolled<directions_of<L>>([&]<int I>() { f[I] = flow.at(slot, I); });
    collide_cell<L, Collision, With>(f, cell, force, rates);
    unrolled<directions_of<L>>([&]<int I>() { flow.at(slot, opposite(I)) = f[I]; });
  }
};

template <class L, class Real, class Collision, Physics With>
struct CollideFlow : InPlace<L, Real> {
  ForceView<Real> force;
  Relaxation<Real> rates;
  RowWalls<L, Real> walls;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Cell cell) const {
    Real f[directions_of<L>];
    this->load(cell, f);
    collide_cell<L, Collision, With>(f, cell, force, rates);
    this->store(cell, f);
  }
  KOKKOS_FORCEINLINE_FUNCTION void begin_row(Cell first) const {
    InPlace<L, Real>::begin_row(first);
    walls.prefetch_row(first);
  }
  KOKKOS_FORCEINLINE_FUNCTION void end_row(Cell first) const {
    InPlace<L, Real>::end_row(first);
    walls(first);
  }
  [[nodiscard]] RowWork row_work() const {
    return {.at_begin = this->has_rings(), .at_end = this->has_rings() || walls.are_reached()};
  }
};

/// `Store` is InPlace or InSlots.
template <class L, class Real, class Store>
struct ReadFlow {
  Store flow;
  ForceView<Real> force;

  /// Returns the density. Half a step of the force belongs to the velocity.
  KOKKOS_FORCEINLINE_FUNCTION Real operator()(Cell cell, Real* velocity) const {
    Real f[directions_of<L>];
    flow.load(cell, f);
    const Moments<L, Real> moments(f);
    unrolled<axes_of<L>>([&]<int A>() { velocity[A] = moments.momentum[A] + force(cell, A) / 2; });
    return moments.density;
  }
};

/// The velocity and then the density; zeros in obstacles.
template <class L, class Real, class Store>
struct FluidState {
  ReadFlow<L, Real, Store> read;
  FieldView<std::uint8_t> solid;

  KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<double, axes_of<L> + 1> operator()(Cell cell) const {
    Real values[axes_of<L> + 1];
    values[axes_of<L>] = read(cell, values);
    const bool fluid = solid(cell) == 0;
    Kokkos::Array<double, axes_of<L> + 1> state{};
    unrolled<axes_of<L> + 1>([&]<int I>() { state[I] = fluid ? values[I] : 0; });
    return state;
  }
};

template <class L, class Real, class Store>
struct WriteVelocity {
  ReadFlow<L, Real, Store> read;
  FieldView<std::uint8_t> solid;
  FieldView<float> out;
  Real unit;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Cell cell) const {
    Real velocity[axes_of<L>];
    read(cell, velocity);
    const bool fluid = solid(cell) == 0;
    unrolled<axes_of<L>>(
        [&]<int A>() { out(cell, A) = fluid ? static_cast<float>(unit * velocity[A]) : NAN; });
  }
  KOKKOS_FORCEINLINE_FUNCTION void begin_row(Cell first) const { read.flow.begin_row(first); }
  KOKKOS_FORCEINLINE_FUNCTION void end_row(Cell /*first*/) const {}
  KOKKOS_FORCEINLINE_FUNCTION void prefetch(Cell cell) const { read.flow.prefetch(cell); }
  [[nodiscard]] RowWork row_work() const {
    return {.at_begin = read.flow.has_rings(), .at_end = false};
  }
};

/// The components are the velocity, the density and the velocity's squares.
template <class L, class Real, class Store>
struct AddToSums {
  FluidState<L, Real, Store> state_at;
  FieldView<double> sums;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Cell cell) const {
    const auto state = state_at(cell);
    unrolled<axes_of<L> + 1>([&]<int I>() { sums(cell, I) += state[I]; });
    unrolled<axes_of<L>>([&]<int A>() { sums(cell, axes_of<L> + 1 + A) += state[A] * state[A]; });
  }
};

/// The diverged cells, the density, the speed squared, and the velocity.
template <class L, class Real, class Store>
struct SurveyCell {
  FluidState<L, Real, Store> state_at;

  KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<double, axes_of<L> + 3> operator()(Cell cell) const {
    const auto state = state_at(cell);
    Kokkos::Array<double, axes_of<L> + 3> terms{};
    unrolled<axes_of<L>>([&]<int A>() {
      terms[2] += state[A] * state[A];
      terms[3 + A] = state[A];
    });
    terms[0] = terms[2] < 1.0 / 3 ? 0 : 1;
    terms[1] = state[int{axes_of<L>}];  // a copy, as a GPU cannot refer to the constant
    return terms;
  }
};

}  // namespace cartwright::detail
