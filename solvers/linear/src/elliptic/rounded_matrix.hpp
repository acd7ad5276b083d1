#pragma once

#include <cartwright/solvers/grid_matrix.hpp>

namespace cartwright {
namespace detail {
class RoundedMatrix;
}
extern template class KernelMatrix<detail::RoundedMatrix>;

/// Another matrix with its conductances in single precision. Smoothing waits for memory, and needs
/// no more digits.
class detail::RoundedMatrix : public KernelMatrix<RoundedMatrix> {
 public:
  RoundedMatrix(const GridMatrix& exact, const Grid& grid);

  /// `faces` has a component for each axis, and `sink` the conductance to the value 0.
  void set(const Field<double>& faces, const Field<double>& sink);

  void write(Term term, const Field<double>& out) const override { exact_->write(term, out); }

  template <class Use>
  void dispatch(const Use& use) const;

 private:
  const GridMatrix* exact_;
  Field<float> terms_;  // the faces, then the sink
  double unit_ = 1;     // which keeps them in range
};

}  // namespace cartwright
