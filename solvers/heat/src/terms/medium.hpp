#pragma once

#include <cartwright/detail/device_list.hpp>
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
  [[nodiscard]] CARTWRIGHT_FLATTENED KOKKOS_FUNCTION double inflow(Near<double> u) const {
    const auto rises = [&](int axis) __attribute__((always_inline)) {
      return (u.along(axis, -1) - u()) + (u.along(axis, 1) - u());
    };
    double sum = conductance.x * rises(0);
    if constexpr (Dimension > 1) sum += conductance.y * rises(1);
    if constexpr (Dimension > 2) sum += conductance.z * rises(2);
    return sum;
  }
};

/// The same from a field of coefficients: the conductance of a cell's lower face along each axis,
/// then the inverse of its heat capacity per volume. All are 0 in a cell with no solid.
template <int Dimension>
struct MixedConduction {
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double inverse_capacity(Near<double> c) const {
    return c[Dimension]();
  }

  [[nodiscard]] CARTWRIGHT_FLATTENED KOKKOS_FUNCTION double inflow(Near<double> u,
                                                                   Near<double> c) const {
    return inflow_through_faces<Dimension>(u, c);
  }
};

/// The material at a cell's center, for kernels. Valid in the ghosts at walls too.
struct Centers {
  DeviceList<Substance> substances;
  FieldView<std::uint8_t> index;
  double stand_in;  // for a void's conductivity on a wall, where a ghost makes up for it

  KOKKOS_INLINE_FUNCTION int operator()(Cell cell) const {
    return substances.size() == 1 ? 0 : index(cell);
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION bool is_void(Cell cell) const {
    return substances((*this)(cell)).is_void;
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double conductivity(Cell cell, int axis) const {
    const Substance& own = substances((*this)(cell));
    return own.is_void ? stand_in : own.conductivity[axis];
  }
};

/// The material whose temperature a cell has, for kernels. Valid in the ghosts too.
struct Hosts {
  bool is_uniform = true;
  FieldView<std::uint8_t> view = {};

  KOKKOS_INLINE_FUNCTION int operator()(Cell cell) const { return is_uniform ? 0 : view(cell); }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION bool is_cut(Cell cell) const {
    return !is_uniform && view(cell, 1) != 0;
  }
};

/// How the cells along a wall are linked to it, for kernels. It takes their ghosts too.
struct WallLinks {
  Centers centers;
  double spacing;
  Box cells;
  int axis;
  DeviceList<WallLink> of_cut_cells = {};  // empty, or for all cells; zero where none is cut

  [[nodiscard]] KOKKOS_INLINE_FUNCTION std::int64_t index(Cell cell) const {
    cell[axis] = cells.begin[axis];
    return index_in(cells, cell);
  }

  KOKKOS_INLINE_FUNCTION WallLink operator()(Cell cell) const {
    if (of_cut_cells.size() > 0 && of_cut_cells(index(cell)).good_resistance > 0)
      return of_cut_cells(index(cell));
    return {centers.is_void(cell) ? 0.0 : 1.0, across(cell) / 2, 0, 0, centers(cell)};
  }

  /// The resistance between a cell and its ghost.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double across(Cell cell) const {
    return spacing / centers.conductivity(cell, axis);
  }
};

/// The heat that a cell stores, J/(m^3 K), for kernels. It is 0 without a solid.
struct CellCapacity {
  double uniform;  // or 0
  FieldView<double> coefficients;
  int component;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION double inverse(Cell cell) const {
    return uniform > 0 ? 1 / uniform : coefficients(cell, component);
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION bool has_solid(Cell cell) const {
    return uniform > 0 || coefficients(cell, component) > 0;
  }
  KOKKOS_INLINE_FUNCTION double operator()(Cell cell) const {
    return uniform > 0 ? uniform : has_solid(cell) ? 1 / coefficients(cell, component) : 0;
  }
};

/// The conductance of a cell's lower face, W/(m^3 K), for kernels.
struct FaceConductance {
  bool is_uniform;
  Point uniform;
  FieldView<double> coefficients;

  KOKKOS_INLINE_FUNCTION double operator()(Cell cell, int axis) const {
    return is_uniform ? uniform[axis] : coefficients(cell, axis);
  }
};

KOKKOS_INLINE_FUNCTION Cell next_to(Cell cell, int axis, int steps) {
  cell[axis] += steps;
  return cell;
}

/// Those of a list, as cells along x for a reduction.
template <class List>
Box indices_of(const List& list) {
  return {{}, {static_cast<int>(list.size()), 1, 1}};
}

template <class T, class Function>
struct WriteToList {
  DeviceList<T> list;
  Box box;
  Function function;

  KOKKOS_INLINE_FUNCTION void operator()(Cell cell) const {
    list(index_in(box, cell)) = function(cell);
  }
};

/// What a kernel gives for the cells of `box`, x fastest, on the host.
template <class T, class Function>
std::vector<T> host_values(const Box& box, const Function& function) {
  const Kokkos::View<T*> list("cartwright::heat::host_values", box.size());
  for_each_cell("cartwright::heat::host_values", box,
                WriteToList<T, Function>{list, box, function});
  return host_list(list);
}

/// Writes each value to its cell.
template <class T, class Value>
void set_cells(const Field<T>& field, int component, const std::vector<CellValue<Value>>& values) {
  const Kokkos::View<CellValue<Value>*> list = device_list("cartwright::heat::cell_values", values);
  const FieldView<T> out = field.view();
  for_each_item(
      "cartwright::heat::set_cells", list, KOKKOS_LAMBDA(std::int64_t i) {
        out(list(i).cell, component) = static_cast<T>(list(i).value);
      });
}

/// A wall, with the least resistance that its surface has.
struct LimitingWall {
  WallLinks links;
  double surface;
};

/// The longest explicit step that is sure to be stable for a field of MixedConduction's
/// coefficients. By Gershgorin's theorem it is the least over the cells of their capacity over the
/// sum of their conductances. `axes` is 1 along those that count.
///
/// A cell with a small corner of a good conductor stores little and conducts much. To come near a
/// `wanted` step, it takes over some capacity from the neighbors that it is tied to, and whose
/// temperature it shares. Collective.
double step_limit(const Field<double>& coefficients, const std::vector<LimitingWall>& walls,
                  Point axes, std::optional<double> wanted = {}, int most_rounds = 0);

/// The materials as they lie on the grid, with the properties of their Substances.
class Medium {
 public:
  Medium(const Grid& grid, const HeatProblem& problem);

  static double bytes_per_rank(const Grid& grid, const std::vector<Material>& materials);
  static double safe_step(const Grid& grid, const HeatProblem& problem,
                          const Substances& substances);

  [[nodiscard]] const Grid& grid() const { return grid_; }
  [[nodiscard]] const Arrangement& arrangement() const { return arrangement_; }
  [[nodiscard]] const Substances& substances() const { return arrangement_.substances(); }
  [[nodiscard]] bool is_uniform() const { return substances().count() == 1; }
  [[nodiscard]] bool has_part_of(std::size_t material) const { return has_part_.at(material) != 0; }
  [[nodiscard]] Point narrowest_gaps() const { return narrowest_gaps_; }
  [[nodiscard]] double stability_limit() const { return stability_limit_; }

  /// The same for choosing a step with a margin. The few cells that voids cut need none.
  [[nodiscard]] double limit_for_choice() const { return limit_for_choice_; }

  /// The least and the greatest of the solids that are there. A contact counts as a solid that
  /// resists as much across the whole domain.
  [[nodiscard]] Interval conductivities() const;

  /// A flow that is as good as none, W, if the surfaces take `leak` W/K. Only voids can part the
  /// surfaces so that no heat flows between their temperatures.
  [[nodiscard]] double least_flow(double leak) const;

  [[nodiscard]] CellCapacity capacity() const;
  [[nodiscard]] FaceConductance faces() const;
  [[nodiscard]] const Centers& centers() const { return centers_; }
  [[nodiscard]] Hosts hosts() const;

  /// Those of MixedConduction, unless there is one material; and else that one's conductances.
  [[nodiscard]] const std::optional<Field<double>>& coefficients() const { return coefficients_; }
  [[nodiscard]] Point conductance() const { return conductance_; }

  /// Of this rank.
  [[nodiscard]] const CutCells& cut_cells() const { return cut_; }

  /// Frees what only the set-up needs of them.
  void forget_links();

  /// This rank's cells that may hold some of a material.
  [[nodiscard]] Box extent_of(int material) const;

  /// Of a solid, m^3.
  [[nodiscard]] double volume_of(int material) const { return volumes_.at(material); }

  /// The sum of the cells' capacity times their temperature, J; and times 1, J/K.
  [[nodiscard]] double heat_in(const Field<double>& temperature) const;
  [[nodiscard]] double total_capacity() const;

  /// Of a + factor * b, and of a alone, in the cells that hold a solid.
  [[nodiscard]] Interval extremes_of(const Field<double>& a, double factor,
                                     const Field<double>& b) const;
  [[nodiscard]] Interval extremes_of(const Field<double>& a) const { return extremes_of(a, 0, a); }

  /// Sets the other cells to 0.
  void clear_voids(const Field<double>& field) const;

  [[nodiscard]] const WallLinks& links_to(Face face) const { return wall_links_.at(face); }

  /// Whether a surface between materials cuts a cell along that wall, on any rank.
  [[nodiscard]] bool is_cut_along(Face face) const { return cut_walls_.contains(face); }

  const Field<std::uint8_t>& index();

  /// In a cut cell, each part's initial temperature counts by the heat that the part stores.
  void weigh_initial(const Field<double>& temperature) const;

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

  void find_parts();
  void find_volumes();
  void link_walls();
  [[nodiscard]] std::vector<LimitingWall> limiting_walls(const HeatProblem& problem) const;

  Grid grid_;
  Arrangement arrangement_;
  Point conductance_;  // of the first material
  double stability_limit_;
  double limit_for_choice_;
  Centers centers_;
  std::vector<int> has_part_{1};
  std::vector<double> volumes_;
  Point narrowest_gaps_{HUGE_VAL, HUGE_VAL, HUGE_VAL};
  std::map<Face, WallLinks> wall_links_;
  std::set<Face> cut_walls_;
  CutCells cut_;
  std::optional<Field<std::uint8_t>> index_;
  std::optional<Field<std::uint8_t>> hosts_;  // and whether each cell is cut
  std::optional<Field<double>> coefficients_;
};

/// The material at the center of each cell of `box`, on the host, where shapes live. Collective.
std::vector<std::uint8_t> paint(const Communicator& comm, const Box& box,
                                const std::vector<GridShape>& shapes);

}  // namespace cartwright::detail
