#pragma once

#include <cartwright/grid/sweep.hpp>

namespace cartwright {

/// A network of conductances on a grid with the stencil of nearest neighbors, as finite volumes
/// make of `a u - div(b grad u)`. A x is what x drains from each cell: through its faces, through
/// the walls, and by the term `a`. The matrix is symmetric, and never assembled. Collective.
class GridMatrix {
 public:
  /// One kind of conductance, of which each cell has a value. None is negative.
  struct Term {
    /// What a conductance leads to.
    enum class Kind {
      lower_face,  ///< the cell below along the axis; 0 where there is none
      walls,       ///< the value 0 on a wall or an inner surface across the axis; 0 away from them
      storage,     ///< the value 0 in the cell itself: the term `a`
    };
    Kind kind;     ///< which of them
    int axis = 0;  ///< of a face or of walls
  };

  virtual ~GridMatrix() = default;  ///< Solvers hold a matrix by this class.

  /// Writes each cell's value of `term` to `out`.
  virtual void write(Term term, const Field<double>& out) const = 0;

  /// Gives a field that the matrix is to multiply the conditions at the walls that it needs, if
  /// any.
  virtual void impose_walls(const Field<double>& /*x*/) const {}

  /// The matrix that multigrid smooths with. It may be a cheaper one that is nearly the same.
  [[nodiscard]] virtual const GridMatrix& for_smoothing() const { return *this; }

  /// out = A x.
  virtual void multiply(const Field<double>& out, const Field<double>& x) const = 0;

  /// The stage out = b - A x. `out` may be `b`.
  [[nodiscard]] virtual Stage difference(const Field<double>& out, const Field<double>& b,
                                         const Field<double>& x) const = 0;

  /// The stage of a Jacobi step towards A x = b. It needs a `keeping`.
  [[nodiscard]] virtual Stage jacobi(const Field<double>& x, const Field<double>& b,
                                     const Field<double>& inverse_diagonal,
                                     double weight) const = 0;

  /// out = b - A x, at once.
  void subtract(const Field<double>& out, const Field<double>& b, const Field<double>& x) const {
    detail::run_once(difference(out, b, x).state());
  }
};

/// The sum over a cell's faces of the conductance times the rise of `u` across it, where the
/// component `axis` of `c` is that of a cell's lower face. What one cell gains, its neighbor loses
/// to the last bit, which the solvers need when cells are long and thin.
template <int Dimension, class Real>
CARTWRIGHT_FLATTENED KOKKOS_FUNCTION double inflow_through_faces(Near<double> u, Near<Real> c) {
  const auto across = [&](int axis) __attribute__((always_inline)) {
    return c[axis]() * (u.along(axis, -1) - u()) +
           c[axis].along(axis, 1) * (u.along(axis, 1) - u());
  };
  double sum = across(0);
  if constexpr (Dimension > 1) sum += across(1);
  if constexpr (Dimension > 2) sum += across(2);
  return sum;
}

namespace detail {

template <class Product>
struct Difference {
  Product product;

  template <class... Coefficients>
  CARTWRIGHT_FLATTENED KOKKOS_FUNCTION double operator()(Near<double> x, Near<double> b,
                                                         Coefficients... c) const {
    return b() - product(x, c...);
  }
};

template <class Product>
struct Jacobi {
  Product product;
  double weight;

  template <class... Coefficients>
  CARTWRIGHT_FLATTENED KOKKOS_FUNCTION double operator()(Near<double> x, Near<double> b,
                                                         Near<double> inverse_diagonal,
                                                         Coefficients... c) const {
    return x() + weight * inverse_diagonal() * (b() - product(x, c...));
  }
};

}  // namespace detail

/// A GridMatrix whose three products come from one kernel. `Derived::dispatch(use)` calls
/// `use(kernel, coefficients...)`, where `kernel(Near of x, Near of each coefficient...)` gives A
/// x.
template <class Derived>
class KernelMatrix : public GridMatrix {
 public:
  /// One sweep of the kernel.
  void multiply(const Field<double>& out, const Field<double>& x) const override;

  /// The kernel, which subtracts as it goes.
  [[nodiscard]] Stage difference(const Field<double>& out, const Field<double>& b,
                                 const Field<double>& x) const override;

  /// The same, and it corrects x.
  [[nodiscard]] Stage jacobi(const Field<double>& x, const Field<double>& b,
                             const Field<double>& inverse_diagonal, double weight) const override;

 private:
  friend Derived;
  KernelMatrix() = default;
};

// Outside the class, so that `extern template` keeps the kernels in one source.

template <class Derived>
void KernelMatrix<Derived>::multiply(const Field<double>& out, const Field<double>& x) const {
  static_cast<const Derived&>(*this).dispatch(
      [&](const auto& product, const auto&... c) { sweep(out, product, x, c...); });
}

template <class Derived>
Stage KernelMatrix<Derived>::difference(const Field<double>& out, const Field<double>& b,
                                        const Field<double>& x) const {
  std::optional<Stage> made;
  static_cast<const Derived&>(*this).dispatch(
      [&]<class Product>(const Product& product, const auto&... c) {
        made = stage(out, detail::Difference<Product>{product}, x, pointwise(b), c...);
      });
  return std::move(*made);
}

template <class Derived>
Stage KernelMatrix<Derived>::jacobi(const Field<double>& x, const Field<double>& b,
                                    const Field<double>& inverse_diagonal, double weight) const {
  std::optional<Stage> made;
  static_cast<const Derived&>(*this).dispatch(
      [&]<class Product>(const Product& product, const auto&... c) {
        made = stage(x, detail::Jacobi<Product>{product, weight}, x, pointwise(b),
                     pointwise(inverse_diagonal), c...);
      });
  return std::move(*made);
}

class StoredMatrix;
extern template class KernelMatrix<StoredMatrix>;

/// A GridMatrix that holds its terms, which are 0 at first. Multigrid's coarse levels are such.
class StoredMatrix : public KernelMatrix<StoredMatrix> {
 public:
  /// Takes as much memory as `components` fields.
  explicit StoredMatrix(const Grid& grid);

  /// The values that each cell holds.
  static constexpr int components(int dimension) { return 2 * dimension + 2; }

  /// Copies each cell's value of `term` from `values`.
  void set(Term term, const Field<double>& values) const;

  void write(Term term, const Field<double>& out) const override;

 private:
  friend KernelMatrix;

  template <class Use>
  void dispatch(const Use& use) const;
  [[nodiscard]] int component_of(Term term) const;

  Field<double> terms_;  // the faces; the sum of all that follows; the storage; the walls
  std::shared_ptr<bool> is_summed_ = std::make_shared<bool>();
};

}  // namespace cartwright
