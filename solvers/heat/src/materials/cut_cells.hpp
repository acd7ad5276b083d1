#pragma once

#include "patches.hpp"

#include <deque>
#include <map>

namespace cartwright::detail {

/// A value that one cell has in place of that of the material at its center.
template <class T>
struct CellValue {
  Cell cell;
  T value;
};

/// Which materials resist on a link, for conductivities that depend on the temperature. All bits
/// are 0 if it lies in one solid.
class Makeup {
 public:
  KOKKOS_INLINE_FUNCTION explicit Makeup(std::uint32_t bits = 0) : bits_(bits) {}

  /// The shares of the resistance in the two hosts, and what the rest lies in.
  KOKKOS_INLINE_FUNCTION Makeup(double lower, double upper, int rest)
      : bits_(parts_of(lower) | (whole - parts_of(1 - upper)) << 11U |
              static_cast<std::uint32_t>(rest + 2) << 22U) {}

  [[nodiscard]] KOKKOS_INLINE_FUNCTION std::uint32_t bits() const { return bits_; }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double lower() const { return (bits_ & 2047U) / 2000.0; }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double upper() const {
    return (bits_ >> 11U & 2047U) / 2000.0;
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION int rest() const {
    return static_cast<int>(bits_ >> 22U) - 2;
  }

 private:
  static constexpr std::uint32_t whole = 2000;

  KOKKOS_INLINE_FUNCTION static std::uint32_t parts_of(double share) {
    return static_cast<std::uint32_t>(std::round(share * whole));
  }

  std::uint32_t bits_;
};

/// A place in a material whose temperature lies between that of a cell and that of a neighbor, or
/// of the surface of a wall.
struct Sample {
  Cell cell;
  int material;
  double share;  // of the cell's volume that it stands for; 0 on a border
  Face toward;
  double way;           // from 0 to 1
  bool is_sure = true;  // else its material lies off that way, and may be much warmer or colder
};

/// What the surfaces between materials change in a rank's cells.
struct CutCells {
  std::array<std::vector<CellValue<double>>, 3> conductivities = {};  // of the lower faces, by axis
  std::array<std::vector<CellValue<std::uint32_t>>, 3> makeups = {};
  std::vector<CellValue<int>> hosts = {};
  std::vector<CellValue<double>> capacities = {};
  std::vector<CellValue<double>> initial_temperatures = {};
  std::map<Face, std::vector<CellValue<WallLink>>> wall_links = {};
  std::vector<Sample> parts = {};  // of the solids, cell by cell
  std::vector<Sample> borders = {};
  std::vector<Patch> patches = {};           // cell by cell
  std::vector<Cell> beside_insulation = {};  // whole cells whose faces to voids need no patches
  std::vector<bool> has_part = {};           // by material: whether it is in one of these cells
  Point narrowest_gaps{HUGE_VAL, HUGE_VAL, HUGE_VAL};
};

/// Local, on the host's threads. A cell's values do not depend on the decomposition. `beside_voids`
/// are the owned cells with a solid at their center and a void at that of a neighbor, in order.
CutCells find_cut_cells(const Arrangement& arrangement, const Grid& grid, const Expression& initial,
                        std::vector<Cell> beside_voids);

/// For a part that a slanted contact parts from its cell's host: the face beyond which a cell has
/// the temperature of that part's material, and so should get its heat.
std::optional<Face> home_of(const Part& part, Cell cell, const Contents& contents,
                            const Arrangement& arrangement, const Grid& grid);

/// What cells hold, worked out once for each. One thread may use it.
class KnownCells {
 public:
  using Analyze = std::function<MixedCell(Cell)>;

  explicit KnownCells(Analyze analyze) : analyze_(std::move(analyze)) {}
  const MixedCell& operator()(Cell cell);

 private:
  Analyze analyze_;
  std::deque<std::pair<Cell, MixedCell>> known_;
};

}  // namespace cartwright::detail
