#include "misfits.hpp"

#include <cartwright/grid/reduce.hpp>

namespace cartwright::detail {
namespace {

struct IsMisfit {
  static constexpr double ratio = 30;

  int axis;
  int dimension;
  double share;  // of the storage that counts
  int cells;     // along the axis

  CARTWRIGHT_FLATTENED KOKKOS_FUNCTION int operator()(Near<double> face,
                                                      Near<double> storage) const {
    const double stored = share * storage();
    const double before = face.along(axis, -1);
    const double after = face.along(axis, 1);
    const bool is_gap = (before < after ? before : after) > ratio * (face() + stored);
    // A sheet or a bar counts only at its corner.
    double around = after;
    for (int other = 0; other < 3; ++other) {
      const double beside = face.along(other, other < dimension ? -1 : 0);
      around = other < dimension && beside > around ? beside : around;
    }
    const bool is_peak = cells > 2 && face() > ratio * (around + stored);  // else it is alone
    return is_gap || is_peak ? 1 : 0;
  }
};

}  // namespace

// Storage hides a misfit, and is looked at only if there are some.
std::int64_t count_misfits(const GridMatrix& matrix, int axis, const Field<double>& faces,
                           const Field<double>& scratch) {
  const int dimension = faces.grid().dimension();
  const int cells = faces.grid().domain().end[axis];
  if (reduce(op::sum, IsMisfit{axis, dimension, 0, cells}, faces, pointwise(faces)) == 0) return 0;
  matrix.write({GridMatrix::Term::Kind::storage}, scratch);
  return reduce(op::sum, IsMisfit{axis, dimension, 1, cells}, faces, pointwise(scratch));
}

}  // namespace cartwright::detail
