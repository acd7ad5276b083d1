#pragma once

#include <cartwright/cartwright.hpp>
#include <cartwright/solvers/heat.hpp>

#include <optional>

namespace cartwright::detail {

/// Heat flow between cells of one material. Conductances are per volume, W/(m^3 K).
template <int Dimension>
struct UniformConduction {
  Point conductance;
  double capacity_inverse;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double inverse_capacity() const {
    return capacity_inverse;
  }

  /// The sum over the cell's faces of conductance times the rise across it. What one cell gains,
  /// its neighbor loses to the last bit, which the solvers need when cells are long and thin.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double inflow(Near<double> u) const {
    return sum_over_axes(
        [&](int axis) { return (u.along(axis, -1) - u()) + (u.along(axis, 1) - u()); });
  }

  /// The same with fewer operations and more rounding.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double quick_inflow(Near<double> u) const {
    return sum_over_axes([&](int axis) { return u.along(axis, -1) + u.along(axis, 1) - 2 * u(); });
  }

  template <class Rises>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double sum_over_axes(const Rises& rises) const {
    double sum = conductance.x * rises(0);
    if constexpr (Dimension > 1) sum += conductance.y * rises(1);
    if constexpr (Dimension > 2) sum += conductance.z * rises(2);
    return sum;
  }
};

/// The same from a field of coefficients: the conductance of a cell's lower face along each axis,
/// then the inverse of its heat capacity per volume.
template <int Dimension>
struct MixedConduction {
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double inverse_capacity(Near<double> c) const {
    return c[Dimension]();
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double quick_inflow(Near<double> u,
                                                                Near<double> c) const {
    return inflow(u, c);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double inflow(Near<double> u, Near<double> c) const {
    const auto across = [&](int axis) {
      return c[axis]() * (u.along(axis, -1) - u()) +
             c[axis].along(axis, 1) * (u.along(axis, 1) - u());
    };
    double sum = across(0);
    if constexpr (Dimension > 1) sum += across(1);
    if constexpr (Dimension > 2) sum += across(2);
    return sum;
  }
};

/// Properties of the material in a cell, for kernels. Valid in the ghosts at walls too.
struct CellMaterial {
  struct Properties {
    double conductivity;
    double capacity;  // J/(m^3 K)
  };

  Kokkos::View<Properties*> table;
  FieldView<std::uint8_t> index;

  KOKKOS_INLINE_FUNCTION Properties operator()(Cell cell) const {
    return table(table.size() == 1 ? 0 : index(cell));
  }
};

/// The materials as they lie on the grid.
class Medium {
 public:
  Medium(const Grid& grid, const HeatProblem& problem);

  static double bytes_per_rank(const Grid& grid, const std::vector<Material>& materials);
  static double safe_step(const Grid& grid, const HeatProblem& problem);

  [[nodiscard]] bool is_uniform() const { return materials_.size() == 1; }
  [[nodiscard]] const std::vector<Material>& materials() const { return materials_; }
  [[nodiscard]] const CellMaterial& cell_material() const { return cell_material_; }
  [[nodiscard]] double stability_limit() const { return stability_limit_; }

  const Field<std::uint8_t>& index();

  /// The conductance of each cell's lower face along `axis`; zero where it leads to no other cell.
  void write_inner_faces(int axis, const Field<double>& out) const;

  /// Calls `use(conduction, inputs...)` with the conduction that fits and the fields it reads.
  template <class Use>
  void dispatch(const Use& use) const {
    switch (grid_.dimension()) {
      case 1:
        return dispatch_in<1>(use);
      case 2:
        return dispatch_in<2>(use);
      default:
        return dispatch_in<3>(use);
    }
  }

 private:
  template <int Dimension, class Use>
  void dispatch_in(const Use& use) const {
    if (coefficients_) {
      use(MixedConduction<Dimension>{}, exchanged(*coefficients_));
    } else {
      const Material& only = materials_.front();
      use(UniformConduction<Dimension>{conductance_, 1 / (only.density * only.heat_capacity)});
    }
  }

  Grid grid_;
  std::vector<Material> materials_;
  Point conductance_;  // of the first material
  double stability_limit_;
  CellMaterial cell_material_;
  std::optional<Field<std::uint8_t>> index_;
  std::optional<Field<double>> coefficients_;
};

}  // namespace cartwright::detail
