#pragma once

#include "state.hpp"

#include <memory>

namespace cartwright::detail {

/// A network of conductances on a grid: the heat that a change of temperature drains from each
/// cell, through its faces, through the walls, and into its storage during an implicit step. It is
/// never assembled.
class HeatMatrix {
 public:
  /// One kind of conductance, of which each cell has a value.
  struct Term {
    enum class Kind { lower_face, walls, storage } kind;  // a face on a wall counts under `walls`
    int axis = 0;
  };

  /// Steps of a smoother, each with its own weight.
  static constexpr int smoothing_steps = 3;
  using Weights = Kokkos::Array<double, smoothing_steps>;

  virtual ~HeatMatrix() = default;

  virtual void write(Term term, const Vector& out) const = 0;

  /// out = b - A x.
  virtual void subtract(const Vector& out, const Vector& b, const Vector& x) const = 0;

  /// Jacobi steps towards A x = b, with the weights from `first` on.
  virtual void relax(const Vector& x, const Vector& b, const Vector& inverse_diagonal,
                     const Weights& weights, int first) const = 0;
};

/// Of the problem's own grid. Its vectors need the walls' rules for a change.
class FineMatrix : public HeatMatrix {
 public:
  /// `rate` times a cell's heat capacity is its storage term.
  FineMatrix(const HeatState& state, double rate) : state_(&state), rate_(rate) {}

  /// out = A x.
  void multiply(const Vector& out, const Vector& x) const;

  void write(Term term, const Vector& out) const override;
  void subtract(const Vector& out, const Vector& b, const Vector& x) const override;
  void relax(const Vector& x, const Vector& b, const Vector& inverse_diagonal,
             const Weights& weights, int first) const override;

 private:
  template <class Use>
  void dispatch(const Use& use) const;

  const HeatState* state_;
  double rate_;
};

/// Of a coarser grid, with stored terms.
class CoarseMatrix : public HeatMatrix {
 public:
  explicit CoarseMatrix(const Grid& grid);

  static constexpr int components(int dimension) { return 2 * dimension + 2; }

  void set(Term term, const Vector& values) const;

  /// After all terms were set.
  void complete() const;

  void write(Term term, const Vector& out) const override;
  void subtract(const Vector& out, const Vector& b, const Vector& x) const override;
  void relax(const Vector& x, const Vector& b, const Vector& inverse_diagonal,
             const Weights& weights, int first) const override;

 private:
  template <class Use>
  void dispatch(const Use& use) const;
  [[nodiscard]] int component_of(Term term) const;

  Field<double> terms_;  // the faces; the sum of all that follows; the storage; the walls
};

}  // namespace cartwright::detail
