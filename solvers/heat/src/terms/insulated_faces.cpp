#include "insulated_faces.hpp"

namespace cartwright::detail {
namespace {

/// A bit for each of a cell's faces that leads to a material.
KOKKOS_INLINE_FUNCTION unsigned faces_to(int material, Cell cell, const Centers& centers,
                                         int dimension) {
  unsigned bits = 0;
  for (int face = 0; face < 2 * dimension; ++face)
    bits |= centers(next_to(cell, face / 2, face % 2 * 2 - 1)) == material ? 1U << face : 0;
  return bits;
}

}  // namespace

InsulatedFaces::InsulatedFaces(const Medium& medium)
    : cells_(device_list("cartwright::heat::insulated", medium.cut_cells().beside_insulation)),
      centers_(medium.centers()),
      dimension_(medium.grid().dimension()) {}

Point InsulatedFaces::count(int material, const Communicator& comm) const {
  const DeviceList<Cell> cells = cells_;
  const Centers centers = centers_;
  const int dimension = dimension_;
  const auto sums = reduce_cells(
      op::sum, comm, indices_of(cells), KOKKOS_LAMBDA(Cell i) {
        const unsigned bits = faces_to(material, cells(i.x), centers, dimension);
        Kokkos::Array<double, 3> counts{};
        for (int face = 0; face < 6; ++face) counts[face / 2] += bits >> face & 1U;
        return counts;
      });
  return {sums[0], sums[1], sums[2]};
}

void InsulatedFaces::widen(const Extremes& extremes, const Field<double>& at) const {
  const DeviceList<Cell> cells = cells_;
  const Centers centers = centers_;
  const int dimension = dimension_;
  const FieldView<double> temperature = at.view();
  for_each_item(
      "cartwright::heat::void_extremes", cells, KOKKOS_LAMBDA(std::int64_t i) {
        for (int face = 0; face < 2 * dimension; ++face) {
          const Cell next = next_to(cells(i), face / 2, face % 2 * 2 - 1);
          if (centers.is_void(next)) extremes.include(centers(next), temperature(cells(i)));
        }
      });
}

std::vector<std::pair<Cell, Face>> InsulatedFaces::with(int material, double temperature,
                                                        const Field<double>& at) const {
  const DeviceList<Cell> cells = cells_;
  const Centers centers = centers_;
  const int dimension = dimension_;
  const FieldView<double> own = at.view();
  const std::vector<std::uint8_t> found = host_values<std::uint8_t>(
      indices_of(cells), KOKKOS_LAMBDA(Cell i) {
        return static_cast<std::uint8_t>(own(cells(i.x)) == temperature
                                             ? faces_to(material, cells(i.x), centers, dimension)
                                             : 0);
      });
  const std::vector<Cell> on_host = host_list(cells);
  std::vector<std::pair<Cell, Face>> faces;
  for (std::size_t i = 0; i < found.size(); ++i) {
    for (int face = 0; found[i] >> face != 0; ++face) {
      if ((found[i] >> face & 1U) != 0) faces.emplace_back(on_host[i], static_cast<Face>(face));
    }
  }
  return faces;
}

}  // namespace cartwright::detail
