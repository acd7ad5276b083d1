#pragma once

// What the extrapolation does in one cell.

#include "body_force.hpp"
#include "extrapolation.hpp"
#include "kernels/lattices.hpp"

#include <cstring>

namespace cartwright::detail {

/// The changes only steer the jumps, so they keep the upper half of a float. The states make the
/// jumps up, and errors in those would last in the modes that nothing damps.
KOKKOS_FORCEINLINE_FUNCTION std::uint16_t shortened(double value) {
  const auto single = static_cast<float>(value);
  std::uint32_t bits = 0;
  memcpy(&bits, &single, sizeof bits);
  return static_cast<std::uint16_t>((bits + 0x8000U) >> 16U);
}

KOKKOS_FORCEINLINE_FUNCTION double widened(std::uint16_t half) {
  const std::uint32_t bits = std::uint32_t{half} << 16U;
  float single = 0;
  memcpy(&single, &bits, sizeof single);
  return single;
}

/// Which item of a list belongs to a stored cell.
struct ItemOfCell {
  Slots slots;
  Box owned;

  KOKKOS_FORCEINLINE_FUNCTION std::ptrdiff_t operator()(Cell cell) const {
    return slots.numbers != nullptr ? slots.of(cell) : index_in(owned, cell);
  }
};

/// A cell has its moments at the last mark, and `depth` pairs of differences between stretches, the
/// newest first: of the change over them, and of the state at their ends. Until the next mark
/// completes it, the newest pair holds the last change and the last jump. The kernels run over
/// `Populations::parts`.
template <class L, class Real>
struct CellHistory {
  static constexpr int moments = axes_of<L> + 1;  // the density comes last
  static constexpr int depth = Extrapolation::depth;
  static constexpr int entries = depth * moments;

  Addresses at;
  Real* f;
  ForceView<Real> force;
  FieldView<std::uint8_t> solid;
  Box owned;
  Real* at_mark;
  std::uint16_t* before_mark;  // the momentum's change, a step before the mark
  std::uint16_t* changes;
  float* states;
  std::int64_t marks;
  Parity now;

  struct Reading {
    std::ptrdiff_t item;
    std::ptrdiff_t places[directions_of<L>];
    double now[moments];
    double change[moments];
    double smoothing[moments];  // to the mean over two steps
    double changes[depth][moments];
    double states[depth][moments];
  };

  /// False where there is no fluid.
  KOKKOS_FORCEINLINE_FUNCTION bool read_moments(Cell cell, Reading& own) const {
    if (at.has_slots()) {
      own.item = Slots::at(cell);
      if (at.slots.cells[own.item] == Slots::padding) return false;
      cell = force.y_stride != 0 ? owned.cell(at.slots.cells[own.item]) : force.first;
      const std::ptrdiff_t first = Slots::first_place(own.item, directions_of<L>);
      unrolled<directions_of<L>>([&]<int I>() {
        const std::ptrdiff_t inner = first + std::ptrdiff_t{I} * Slots::lanes;
        own.places[I] = now == Parity::odd ? at.slots.outers[inner] : inner;
      });
    } else {
      if (solid(cell) != 0) return false;
      own.item = index_in(owned, cell);
      for (int i = 0; i < directions_of<L>; ++i) own.places[i] = at.place(cell, i, now);
    }
    double values[directions_of<L>];
    unrolled<directions_of<L>>([&]<int I>() { values[I] = f[own.places[I]]; });
    const Moments<L, double> sums(values);
    unrolled<axes_of<L>>([&]<int A>() { own.now[A] = sums.momentum[A] + force(cell, A) / 2.0; });
    own.now[moments - 1] = sums.density;
    unrolled<moments>(
        [&]<int M>() { own.change[M] = own.now[M] - at_mark[own.item * moments + M]; });
    return true;
  }

  /// The same at a mark.
  KOKKOS_FORCEINLINE_FUNCTION bool read(Cell cell, Reading& own) const {
    if (!read_moments(cell, own)) return false;
    own.smoothing[moments - 1] = 0;
    unrolled<axes_of<L>>([&]<int A>() {
      const double before = widened(before_mark[own.item * axes_of<L> + A]);
      own.smoothing[A] = marks > 0 ? (before - own.change[A]) / 2 : 0;
      own.change[A] += own.smoothing[A];
      own.now[A] += own.smoothing[A];
    });
    unrolled<entries>([&]<int I>() {
      const bool is_filled = I / moments + 1 < marks;
      own.changes[I / moments][I % moments] =
          is_filled ? widened(changes[own.item * entries + I]) : 0;
      own.states[I / moments][I % moments] = is_filled ? states[own.item * entries + I] : 0;
    });
    unrolled<moments>([&]<int M>() {
      own.changes[0][M] = marks > 1 ? own.change[M] - own.changes[0][M] : 0;
      own.states[0][M] = marks > 1 ? own.change[M] + own.states[0][M] : 0;
    });
    return true;
  }
};

template <class L, class Real>
struct LookBeforeMark : CellHistory<L, Real> {
  KOKKOS_INLINE_FUNCTION void operator()(Cell cell) const {
    typename CellHistory<L, Real>::Reading own;
    if (!this->read_moments(cell, own)) return;
    unrolled<axes_of<L>>(
        [&]<int A>() { this->before_mark[own.item * axes_of<L> + A] = shortened(own.change[A]); });
  }
};

/// The upper triangle of the normal equations, row by row with the right sides; the other members
/// of Extrapolation::Sums; and the changes of the density, as in a row.
template <class L, class Real>
struct MeasureStretch : CellHistory<L, Real> {
  using Base = CellHistory<L, Real>;
  static constexpr int terms_count = Base::depth * (Base::depth + 3) / 2 + 5 + Base::depth + 1;

  KOKKOS_INLINE_FUNCTION Kokkos::Array<double, terms_count> operator()(Cell cell) const {
    constexpr int density = Base::moments - 1;
    Kokkos::Array<double, terms_count> terms{};
    typename Base::Reading own;
    if (!this->read(cell, own)) return terms;
    const auto energy_of_sound = [](const double* a, const double* b) {
      return dot<L>(a, b) + a[density] * b[density] * (1.0 / 3);
    };
    int next = 0;
    unrolled<Base::depth>([&]<int Row>() {
      for (int column = Row; column < Base::depth; ++column)
        terms[next++] = energy_of_sound(own.changes[Row], own.changes[column]);
      terms[next++] = energy_of_sound(own.changes[Row], own.change);
    });
    const double speed_squared = dot<L>(own.now, own.now);
    terms[next++] = own.change[density] * own.change[density];
    terms[next++] = dot<L>(own.change, own.change);
    terms[next++] = speed_squared;
    terms[next++] = own.now[density] * own.now[density];
    terms[next++] = std::sqrt(speed_squared);
    unrolled<Base::depth>([&]<int Row>() { terms[next++] = own.changes[Row][density]; });
    terms[next] = own.change[density];
    return terms;
  }
};

template <class L, class Real>
struct JumpAhead : CellHistory<L, Real> {
  using Base = CellHistory<L, Real>;

  using Base::moments;

  Kokkos::Array<double, Base::depth> shares;

  KOKKOS_INLINE_FUNCTION void operator()(Cell cell) const {
    typename Base::Reading own;
    if (!this->read(cell, own)) return;
    const std::ptrdiff_t first = own.item * Base::entries;
    double jump[moments] = {};
    unrolled<moments>([&]<int M>() {
      unrolled<Base::depth>([&]<int P>() { jump[M] -= shares[P] * own.states[P][M]; });
      this->changes[first + M] = shortened(own.change[M]);
      this->states[first + M] = static_cast<float>(jump[M]);
      this->at_mark[own.item * moments + M] = static_cast<Real>(own.now[M] + jump[M]);
      jump[M] += own.smoothing[M];
    });
    unrolled<Base::entries - moments>([&]<int I>() {
      this->changes[first + moments + I] = shortened(own.changes[I / moments][I % moments]);
      this->states[first + moments + I] = static_cast<float>(own.states[I / moments][I % moments]);
    });
    unrolled<directions_of<L>>([&]<int I>() {
      this->f[own.places[I]] +=
          static_cast<Real>(weight_of<L, I, double> * (jump[moments - 1] + 3 * along<L, I>(jump)));
    });
  }
};

/// A list's items as a field's values, with zeros in obstacles.
template <class T, int Count>
struct ItemsInFile {
  ItemOfCell item_of;
  FieldView<std::uint8_t> solid;
  const T* items;

  KOKKOS_INLINE_FUNCTION Kokkos::Array<T, Count> operator()(Cell cell) const {
    Kokkos::Array<T, Count> values{};
    for (int i = 0; i < Count && solid(cell) == 0; ++i)
      values[i] = items[item_of(cell) * Count + i];
    return values;
  }
};

template <class T, int Count>
struct ItemsFromFile {
  ItemOfCell item_of;
  FieldView<std::uint8_t> solid;
  T* items;
  Box box;
  const T* values;

  KOKKOS_INLINE_FUNCTION void operator()(Cell cell) const {
    for (int i = 0; i < Count && solid(cell) == 0; ++i)
      items[item_of(cell) * Count + i] = values[index_in(box, cell) * Count + i];
  }
};

}  // namespace cartwright::detail
