#pragma once

// What the extrapolation does in one cell.

#include "body_force.hpp"
#include "extrapolation.hpp"
#include "kernels/lattices.hpp"

#include <cstring>

namespace cartwright::detail {

/// The history only steers the jumps, so it keeps the upper half of a float.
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

/// A cell has its moments at the last mark, and `depth` pairs of differences between stretches: of
/// the change over them, and of the state at their ends. Until the next mark completes it, the
/// newest pair holds the last change and the last jump.
template <class L, class Real>
struct CellHistory {
  static constexpr int moments = axes_of<L> + 1;  // the density comes last
  static constexpr int depth = Extrapolation::depth;

  Addresses at;
  Real* f;
  ForceView<Real> force;
  FieldView<std::uint8_t> solid;
  ItemOfCell item_of;
  Real* at_mark;
  std::uint16_t* history;
  int pairs;   // that are in use
  int newest;  // of them

  struct Reading {
    std::ptrdiff_t item;
    std::ptrdiff_t places[directions_of<L>];
    double now[moments];
    double change[moments];
    double changes[depth][moments];
    double states[depth][moments];
  };

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint16_t& entry(std::ptrdiff_t item, int pair,
                                                                 int part, int moment) const {
    return history[((item * depth + pair) * 2 + part) * moments + moment];
  }

  /// Marks lie at odd parity.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Reading read(Cell cell) const {
    Reading own;
    own.item = item_of(cell);
    if (at.has_slots()) {
      const std::uint32_t* outers = at.slots.outers + Slots::first_place(own.item, at.directions);
      unrolled<directions_of<L>>([&]<int I>() { own.places[I] = outers[I * Slots::lanes]; });
    } else {
      for (int i = 0; i < directions_of<L>; ++i) own.places[i] = at.place(cell, i, Parity::odd);
    }
    double values[directions_of<L>];
    unrolled<directions_of<L>>([&]<int I>() { values[I] = f[own.places[I]]; });
    const Moments<L, double> sums(values);
    for (int m = 0; m < moments; ++m) {
      own.now[m] = m < moments - 1 ? sums.momentum[m] + force(cell, m) / 2.0 : sums.density;
      own.change[m] = own.now[m] - at_mark[own.item * moments + m];
      for (int pair = 0; pair < depth; ++pair) {
        const double first = pair < pairs ? widened(entry(own.item, pair, 0, m)) : 0;
        const double second = pair < pairs ? widened(entry(own.item, pair, 1, m)) : 0;
        own.changes[pair][m] = pair == newest ? own.change[m] - first : first;
        own.states[pair][m] = pair == newest ? own.change[m] + second : second;
      }
    }
    return own;
  }
};

/// The upper triangle of the normal equations, row by row with the right sides, and then the other
/// members of Extrapolation::Sums.
template <class L, class Real>
struct MeasureStretch : CellHistory<L, Real> {
  using Base = CellHistory<L, Real>;
  static constexpr int products = Base::depth * (Base::depth + 3) / 2;

  KOKKOS_INLINE_FUNCTION Kokkos::Array<double, products + 5> operator()(Cell cell) const {
    constexpr int density = Base::moments - 1;
    Kokkos::Array<double, products + 5> terms{};
    if (this->solid(cell) != 0) return terms;
    const auto own = this->read(cell);
    const auto square = [](const double* a, const double* b) {
      double sum = 0;
      for (int m = 0; m < density; ++m) sum += a[m] * b[m];
      return sum;
    };
    int next = 0;
    for (int row = 0; row < Base::depth; ++row) {
      for (int column = row; column <= Base::depth; ++column) {
        const double* other = column < Base::depth ? own.changes[column] : own.change;
        // The energy of sound.
        terms[next++] =
            square(own.changes[row], other) + own.changes[row][density] * other[density] / 3;
      }
    }
    const double speed_squared = square(own.now, own.now);
    terms[next++] = own.change[density] * own.change[density];
    terms[next++] = square(own.change, own.change);
    terms[next++] = speed_squared;
    terms[next++] = own.now[density] * own.now[density];
    terms[next] = std::sqrt(speed_squared);
    return terms;
  }
};

template <class L, class Real>
struct JumpAhead : CellHistory<L, Real> {
  using Base = CellHistory<L, Real>;

  Kokkos::Array<double, Base::depth> shares;

  KOKKOS_INLINE_FUNCTION void operator()(Cell cell) const {
    if (this->solid(cell) != 0) return;
    const auto own = this->read(cell);
    const int oldest = (this->newest + 1) % Base::depth;
    double jump[Base::moments] = {};
    for (int m = 0; m < Base::moments; ++m) {
      for (int pair = 0; pair < this->pairs; ++pair) jump[m] -= shares[pair] * own.states[pair][m];
      if (this->pairs > 0) {
        this->entry(own.item, this->newest, 0, m) = shortened(own.changes[this->newest][m]);
        this->entry(own.item, this->newest, 1, m) = shortened(own.states[this->newest][m]);
      }
      this->entry(own.item, oldest, 0, m) = shortened(own.change[m]);
      this->entry(own.item, oldest, 1, m) = shortened(jump[m]);
      this->at_mark[own.item * Base::moments + m] = static_cast<Real>(own.now[m] + jump[m]);
    }
    unrolled<directions_of<L>>([&]<int I>() {
      this->f[own.places[I]] += static_cast<Real>(
          weight_of<L, I, double> * (jump[Base::moments - 1] + 3 * along<L, I>(jump)));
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
