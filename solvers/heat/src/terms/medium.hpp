#pragma once

#include <cartwright/grid/halo.hpp>
#include <cartwright/grid/reduce.hpp>
#include <cartwright/solvers/cells.hpp>
#include <cartwright/solvers/field_algebra.hpp>
#include <cartwright/solvers/grid_matrix.hpp>
#include <cartwright/solvers/heat.hpp>

#include "materials/cut_cells.hpp"

#include <optional>
#include <set>

namespace cartwright::detail {

/// Heat flow between cells of one material. Conductances are per volume, W/(m^3 K).
template <int Dimension>
struct UniformConduction {
  Point conductance;
  double capacity_inverse;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double inverse_capacity() const {
    return capacity_inverse;
  }

  /// As `inflow_through_faces`.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double inflow(Near<double> u) const {
    const auto rises = [&](int axis) {
      return (u.along(axis, -1) - u()) + (u.along(axis, 1) - u());
    };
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

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double inflow(Near<double> u, Near<double> c) const {
    return inflow_through_faces<Dimension>(u, c);
  }
};

/// The conductivity at a cell's center, for kernels. Valid in the ghosts at walls too.
struct CenterConductivity {
  Kokkos::View<double*> table;
  FieldView<std::uint8_t> index;

  KOKKOS_INLINE_FUNCTION double operator()(Cell cell) const {
    return table(table.size() == 1 ? 0 : index(cell));
  }
};

/// How the cells along a wall are linked to it, for kernels. It takes their ghosts too.
struct WallLinks {
  CenterConductivity conductivity;
  double spacing;
  Box cells;
  int axis;
  Kokkos::View<WallLink*> of_cut_cells = {};  // empty, or for all cells; zero where none is cut

  [[nodiscard]] KOKKOS_INLINE_FUNCTION std::int64_t index(Cell cell) const {
    cell[axis] = cells.begin[axis];
    return index_in(cells, cell);
  }

  KOKKOS_INLINE_FUNCTION WallLink operator()(Cell cell) const {
    if (of_cut_cells.size() > 0 && of_cut_cells(index(cell)).good_resistance > 0)
      return of_cut_cells(index(cell));
    return {1, spacing / 2 / conductivity(cell)};
  }
};

/// The heat that a cell stores, J/(m^3 K), for kernels.
struct CellCapacity {
  double uniform;  // or 0
  FieldView<double> coefficients;
  int component;

  KOKKOS_INLINE_FUNCTION double operator()(Cell cell) const {
    return uniform > 0 ? uniform : 1 / coefficients(cell, component);
  }
};

/// Of a + factor * b, and of a alone. Collective.
Interval extremes_of(const Field<double>& a, double factor, const Field<double>& b);
inline Interval extremes_of(const Field<double>& a) { return extremes_of(a, 0, a); }

/// The longest explicit step that is sure to be stable for a field of MixedConduction's
/// coefficients. By Gershgorin's theorem it is the least over the cells of their capacity over the
/// sum of their conductances, whatever the walls' conditions. `axes` is 1 along those that count.
///
/// A cell with a small corner of a good conductor stores little and conducts much. To come near a
/// `wanted` step, it takes over some capacity from the neighbors that it is tied to, and whose
/// temperature it shares. Collective.
double step_limit(const Field<double>& coefficients, const std::map<Face, WallLinks>& walls,
                  Point axes, std::optional<double> wanted = {});

/// How errors and warnings name a material.
std::string material_setting(std::size_t index);

/// The materials as they lie on the grid. Without their capacities, it takes all as 1.
class Medium {
 public:
  Medium(const Grid& grid, const HeatProblem& problem);

  static double bytes_per_rank(const Grid& grid, const std::vector<Material>& materials);
  static double safe_step(const Grid& grid, const HeatProblem& problem);

  /// Throws an InputError unless all materials have a density and a heat capacity.
  static void require_capacities(const std::vector<Material>& materials, std::string_view reason);

  [[nodiscard]] bool is_uniform() const { return arrangement_.materials().size() == 1; }
  [[nodiscard]] const Arrangement& arrangement() const { return arrangement_; }
  [[nodiscard]] bool has_part_of(std::size_t material) const { return has_part_.at(material) != 0; }
  [[nodiscard]] Point narrowest_gaps() const { return narrowest_gaps_; }
  [[nodiscard]] double stability_limit() const { return stability_limit_; }

  /// The least and the greatest of the materials that are there.
  [[nodiscard]] Interval conductivities() const;

  [[nodiscard]] CellCapacity capacity() const;

  /// Those of MixedConduction, unless there is one material; and else that one's conductances.
  [[nodiscard]] const std::optional<Field<double>>& coefficients() const { return coefficients_; }
  [[nodiscard]] Point conductance() const { return conductance_; }

  /// The sum of the cells' capacity times their temperature, J; and times 1, J/K.
  [[nodiscard]] double heat_in(const Field<double>& temperature) const;
  [[nodiscard]] double total_capacity() const;

  [[nodiscard]] const WallLinks& links_to(Face face) const { return wall_links_.at(face); }

  /// Whether a surface between materials cuts a cell along that wall, on any rank.
  [[nodiscard]] bool is_cut_along(Face face) const { return cut_walls_.contains(face); }

  const Field<std::uint8_t>& index();

  /// In a cut cell, each part's initial temperature counts by the heat that the part stores.
  void weigh_initial(const Field<double>& temperature) const;

  /// The conductance of each cell's lower face along `axis`; zero where it leads to no other cell.
  void write_inner_faces(int axis, const Field<double>& out) const;

  /// Calls `use(conduction, inputs...)` with the conduction that fits and the fields it reads.
  template <class Use>
  void dispatch(const Use& use) const {
    if (grid_.dimension() == 1) dispatch_in<1>(use);
    if (grid_.dimension() == 2) dispatch_in<2>(use);
    if (grid_.dimension() == 3) dispatch_in<3>(use);
  }

 private:
  template <int Dimension, class Use>
  void dispatch_in(const Use& use) const {
    if (coefficients_) {
      use(MixedConduction<Dimension>{}, exchanged(*coefficients_));
    } else {
      use(UniformConduction<Dimension>{conductance_, 1 / capacity().uniform});
    }
  }

  void find_parts(const CutCells& cut);
  void link_walls(const CutCells& cut);

  Grid grid_;
  Arrangement arrangement_;
  Point conductance_;  // of the first material
  double stability_limit_;
  std::vector<int> has_part_{1};
  Point narrowest_gaps_{HUGE_VAL, HUGE_VAL, HUGE_VAL};
  std::map<Face, WallLinks> wall_links_;
  std::set<Face> cut_walls_;
  std::vector<CellValue<double>> initial_temperatures_;
  std::optional<Field<std::uint8_t>> index_;
  std::optional<Field<double>> coefficients_;
};

}  // namespace cartwright::detail
