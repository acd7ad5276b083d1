#pragma once

#include <Kokkos_Macros.hpp>

namespace cartwright::detail {

/// One piece of a rising curve. It ends where the next begins.
struct Cubic {
  double from;
  double value;  // there
  double slope;
  double bend;
  double twist;

  /// Hermite's: with these values and slopes at both ends.
  KOKKOS_INLINE_FUNCTION static Cubic through(double x0, double x1, double y0, double y1,
                                              double slope0, double slope1) {
    const double width = x1 - x0;
    if (!(width > 0)) return {x0, y0, slope0, 0, 0};
    const double mean = (y1 - y0) / width;
    // Rounding must not bend a straight line, or make the mean slope of a sliver count.
    if (slope0 == slope1 &&
        (y1 - y0 - slope0 * width) * (y1 - y0 - slope0 * width) <= 1e-28 * (y0 * y0 + y1 * y1))
      return {x0, y0, slope0, 0, 0};
    return {x0, y0, slope0, (3 * mean - 2 * slope0 - slope1) / width,
            (slope0 + slope1 - 2 * mean) / width / width};
  }

  KOKKOS_FORCEINLINE_FUNCTION double operator()(double x) const {
    const double way = x - from;
    return value + way * (slope + way * (bend + way * twist));
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double slope_at(double x) const {
    const double way = x - from;
    return slope + way * (2 * bend + way * (3 * twist));
  }

  /// A step of Newton's method toward the place where it has the value `y`.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double closer_to(double y, double x) const {
    return x - ((*this)(x)-y) / slope_at(x);
  }
};

/// The inverse of such a piece, to the last digits.
struct InverseCubic {
  double from;
  Cubic guess;
  Cubic forward;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(double y) const {
    return forward.closer_to(y, forward.closer_to(y, guess(y)));
  }
};

/// The last index below `count` for which `start_of` is at most `x`, or 0.
template <class StartOf>
KOKKOS_INLINE_FUNCTION int last_up_to(double x, int count, const StartOf& start_of) {
  int low = 0;
  for (; count > 1; count -= count / 2) low += start_of(low + count / 2) <= x ? count / 2 : 0;
  return low;
}

/// Leads to a curve's pieces at once, as a search among all takes longer than a cell's whole step.
struct Guide {
  static constexpr int buckets = 256;

  double low;
  double scale;
  int firsts[buckets + 1];  // the last piece that begins in an earlier bucket

  /// Its buckets are narrow from `low` to `high`.
  template <class Piece>
  static Guide to(const Piece* pieces, int count, double low, double high) {
    Guide guide{low, high > low ? buckets / (high - low) : 0, {}};
    int piece = 0;
    for (int bucket = 0; bucket <= buckets; ++bucket) {
      while (piece + 1 < count && guide.bucket_of(pieces[piece + 1].from) < bucket) ++piece;
      guide.firsts[bucket] = piece;
    }
    return guide;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int bucket_of(double x) const {
    const double at = (x - low) * scale;
    return at >= buckets - 1 ? buckets - 1 : at > 0 ? static_cast<int>(at) : 0;
  }
};

/// Pieces that follow each other, and one more that marks their end.
template <class Piece>
struct Curve {
  const Piece* pieces;
  const Guide* guide;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int index_at(double x) const {
    const int* first = guide->firsts + guide->bucket_of(x);
    const Piece* from = pieces + first[0];
    return first[0] + last_up_to(x, first[1] - first[0] + 1, [=](int i) { return from[i].from; });
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION const Piece& piece_at(double x) const {
    return pieces[index_at(x)];
  }
  KOKKOS_FORCEINLINE_FUNCTION double operator()(double x) const { return piece_at(x)(x); }
};

}  // namespace cartwright::detail
