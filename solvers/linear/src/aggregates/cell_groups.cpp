#include "cell_groups.hpp"

#include <cartwright/solvers/field_algebra.hpp>

#include "pairing.hpp"
#include "transfer.hpp"

#include <array>
#include <bit>
#include <cstring>

namespace cartwright::detail {
namespace {

using Ints = Kokkos::View<int*>;
using HostInts = Kokkos::View<int*, Kokkos::HostSpace>;
constexpr int cube_parts = 8;

/// The owned cells, with one layer below them and so many above. Two hold the rest of their cubes,
/// and the neighbors of the cubes that begin among them.
Box surroundings(const Grid& grid, int above = 2) {
  Box box = grid.owned();
  for (int axis = 0; axis < grid.dimension(); ++axis)
    box = box.with_range(axis, box.begin[axis] - 1, box.end[axis] + above);
  return box;
}

/// The leading half of each value's bits: six digits, which are enough here, and the whole range.
void shorten(const Field<int>& to, const Field<double>& from) {
  const FieldView<int> out = to.view();
  const FieldView<double> in = from.view();
  for_each_cell(
      "cartwright::linear::shorten", to.grid().owned(), KOKKOS_LAMBDA(Cell cell) {
        std::uint64_t bits = 0;
        memcpy(&bits, &in(cell), sizeof bits);
        out(cell) = static_cast<int>(bits >> 32U);
      });
}

double lengthened(int bits) {
  return std::bit_cast<double>(static_cast<std::uint64_t>(bits) << 32U);
}

// Between some cells of a field, and a list of the surroundings that is `shift` items further on.

void read_cells(const Ints& list, const Field<int>& field, const Box& cells, std::int64_t shift) {
  const Box box = surroundings(field.grid());
  const FieldView<int> in = field.view();
  for_each_cell(
      "cartwright::linear::to_list", cells,
      KOKKOS_LAMBDA(Cell cell) { list(index_in(box, cell) + shift) = in(cell); });
}

void write_cells(const Ints& list, const Field<int>& field, const Box& cells, std::int64_t shift) {
  const Box box = surroundings(field.grid());
  const FieldView<int> out = field.view();
  for_each_cell(
      "cartwright::linear::from_list", cells,
      KOKKOS_LAMBDA(Cell cell) { out(cell) = list(index_in(box, cell) + shift); });
}

/// Reads the surroundings but for the edges of their last layers. They are 0 beyond a wall.
HostInts surroundings_on_host(const Field<int>& field, const HaloPlan& all_around,
                              const Ints& list) {
  const Grid& grid = field.grid();
  const Box owned = grid.owned();
  all_around.exchange(field);
  read_cells(list, field, surroundings(grid, 1), 0);
  // A block may be too thin for two layers of ghosts, so the second comes in the place of the
  // first.
  std::int64_t stride = 1;
  for (int axis = 0; axis < grid.dimension(); stride *= surroundings(grid).extent(axis++)) {
    const Box lowest = owned.with_range(axis, owned.begin[axis], owned.begin[axis] + 1);
    write_cells(list, field, lowest, stride);
    all_around.exchange(field);
    read_cells(list, field,
               surroundings(grid, 1).with_range(axis, owned.end[axis], owned.end[axis] + 1),
               stride);
    write_cells(list, field, lowest, 0);
  }
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), list);
}

template <class Visit>
void in_order(const Box& box, const Visit& visit) {
  for (int z = box.begin.z; z < box.end.z; ++z) {
    for (int y = box.begin.y; y < box.end.y; ++y) {
      for (int x = box.begin.x; x < box.end.x; ++x) visit(Cell{x, y, z});
    }
  }
}

template <class Visit>
void for_each_part(unsigned parts, const Visit& visit) {
  for (; parts != 0; parts &= parts - 1) visit(std::countr_zero(parts));
}

Cell part_of(Cell cube, int part) {
  return {2 * cube.x + (part & 1), 2 * cube.y + (part >> 1 & 1), 2 * cube.z + (part >> 2)};
}

/// The matrix around a rank's cells, on the host. A cell's label is 1 more than the first part of
/// its group, or 0 if it is in none.
class Cubes {
 public:
  Cubes(const GridMatrix& matrix, const HaloPlan& all_around, const Field<double>& scratch,
        const Field<double>& sums)
      : box_(surroundings(scratch.grid())),
        domain_(scratch.grid().domain()),
        dimension_(scratch.grid().dimension()),
        strides_{1, box_.extent(0), std::int64_t{box_.extent(0)} * box_.extent(1)} {
    using Kind = GridMatrix::Term::Kind;
    const Grid& grid = scratch.grid();
    const Field<int> transit("shortened terms", grid);
    const auto shortened = [&](const Field<double>& values) {
      shorten(transit, values);
      const auto label =
          Kokkos::view_alloc(Kokkos::WithoutInitializing, "cartwright::linear::terms");
      return surroundings_on_host(transit, all_around, Ints(label, box_.size()));
    };
    for (int part = 0; part < 1 << dimension_; ++part)
      offsets_[part] = index_in(box_, part_of({}, part)) - index_in(box_, {});
    matrix.write({Kind::storage}, sums);
    for (int axis = 0; axis < dimension_; ++axis) {
      matrix.write({Kind::walls, axis}, scratch);
      combine(sums, 1, 1, scratch);
      matrix.write({Kind::lower_face, axis}, scratch);
      faces_[axis] = shortened(scratch);
    }
    sinks_ = shortened(sums);

    labels_ = HostInts("cartwright::linear::labels", box_.size());
    const Box touched = coarse_cells(grid.owned(), {1, 1, 1}, /*first_part=*/false);
    on_slabs("cartwright::linear::pair", touched, threads_for(touched),
             [&](const Box& slab, int /*thread*/) {
               Pairing pairing(Pairing::usual_misfit);
               in_order(slab, [&](Cell cube) { label(cube, pairing); });
             });
    const Ints labels = Kokkos::create_mirror_view_and_copy(Ints::memory_space(), labels_);
    write_cells(labels, transit, grid.owned(), 0);
    labels_ = surroundings_on_host(transit, all_around, labels);
    list_ids(GroupBlocks(grid));
  }

  [[nodiscard]] NodeId group_of(Cell cell) const {
    const int label = labels_(index_in(box_, cell));
    if (label == 0) return no_node;
    return cube_ids_[0][cell.x - box_.begin.x] + cube_ids_[1][cell.y - box_.begin.y] +
           cube_ids_[2][cell.z - box_.begin.z] + part_ids_[label - 1];
  }

  void add_nodes(Cell cube, NewNodes& nodes, std::vector<GroupOfCells>& cells) const {
    const std::int64_t index = index_in(box_, part_of(cube, 0));
    std::array<unsigned, cube_parts + 1> members{};
    for_each_part(parts_in_domain(cube),
                  [&](int part) { members[labels_(index + offsets_[part])] |= 1U << part; });
    for (int first = 0; first < cube_parts; ++first) {
      const unsigned parts = members[first + 1];
      if (parts == 0) continue;
      nodes.add_node(group_of(part_of(cube, first)));
      cells.push_back({part_of(cube, 0), parts});
      for_each_part(parts,
                    [&](int part) { nodes.add_link(no_node, sink_at(index + offsets_[part])); });
      for (int axis = 0; axis < dimension_; ++axis) add_links(cube, parts, axis, nodes);
    }
  }

 private:
  // By a cell's index in the surroundings.

  [[nodiscard]] double face_at(std::int64_t index, int axis, int side) const {
    return lengthened(faces_[axis](index + side * strides_[axis]));
  }

  [[nodiscard]] double faces_at(std::int64_t index) const {
    double sum = 0;
    for (int axis = 0; axis < dimension_; ++axis)
      sum += face_at(index, axis, 0) + face_at(index, axis, 1);
    return sum;
  }

  /// A body that drains less than this would only magnify the rounding.
  [[nodiscard]] double sink_at(std::int64_t index) const {
    const double sink = lengthened(sinks_(index));
    return sink > 0 && sink > 1e-14 * faces_at(index) ? sink : 0;
  }

  [[nodiscard]] unsigned parts_in_domain(Cell cube) const {
    const Cell last = part_of(cube, cube_parts - 1);
    return (last.x < domain_.end.x ? 0xffU : 0x55U) & (last.y < domain_.end.y ? 0xffU : 0x33U) &
           (last.z < domain_.end.z ? 0xffU : 0x0fU);
  }

  void label(Cell cube, Pairing& pairing) const {
    const std::int64_t index = index_in(box_, part_of(cube, 0));
    const int count = 1 << dimension_;
    const auto inner_face = [&](int part, int axis) {
      return face_at(index + offsets_[part | 1 << axis], axis, 0);
    };
    std::array<double, cube_parts> sinks{};
    std::array<double, cube_parts> diagonals{};
    int grouped = 0;
    for_each_part(parts_in_domain(cube), [&](int part) {
      sinks[part] = sink_at(index + offsets_[part]);
      diagonals[part] = sinks[part] + faces_at(index + offsets_[part]);
      grouped += Pairing::needs_no_group(sinks[part], diagonals[part]) ? 0 : 1;
    });
    if (grouped == 0) return;
    // Most cubes lie in one material, and need no search.
    bool is_whole = grouped == count;
    for (int part = 0; part < count && is_whole; ++part) {
      for (int axis = 0; axis < dimension_; ++axis)
        is_whole = is_whole && Pairing::usual_misfit * inner_face(part, axis) >= diagonals[part];
    }
    if (!is_whole) {
      pairing.clear();
      for (int part = 0; part < count; ++part) {
        pairing.add_node(sinks[part], diagonals[part]);
        for (int axis = 0; axis < dimension_ && diagonals[part] > 0; ++axis)
          pairing.add_link(part ^ 1 << axis, inner_face(part, axis));
      }
      pairing.join();
    }
    for (int part = 0; part < count; ++part)
      labels_(index + offsets_[part]) = is_whole ? 1 : 1 + pairing.group_of(part);
  }

  /// Those of a group across an axis. Faces that lead to like labels lead to one group.
  void add_links(Cell cube, unsigned parts, int axis, NewNodes& nodes) const {
    const std::int64_t first = index_in(box_, part_of(cube, 0));
    const unsigned lower_half = std::array{0x55U, 0x33U, 0x0fU}[axis];
    const unsigned step = 1U << axis;
    const auto add_faces = [&](unsigned of_parts, int side) {
      int known = -1;
      NodeId group = no_node;
      double sum = 0;
      for_each_part(of_parts, [&](int part) {
        const std::int64_t index = first + offsets_[part];
        const double face = face_at(index, axis, side);
        if (face == 0) return;
        if (const int label = labels_(index + (2 * side - 1) * strides_[axis]); label != known) {
          nodes.add_link(group, std::exchange(sum, 0));
          Cell next = part_of(cube, part);
          next[axis] += 2 * side - 1;
          group = group_of(next);
          known = label;
        }
        sum += face;
      });
      nodes.add_link(group, sum);
    };
    add_faces(parts & lower_half, 0);
    add_faces(parts & lower_half & ~(parts >> step), 1);
    add_faces(parts & ~lower_half & ~(parts << step), 0);
    add_faces(parts & ~lower_half, 1);
  }

  void list_ids(const GroupBlocks& blocks) {
    for (int axis = 0; axis < 3; ++axis) {
      const int count = domain_.end[axis];
      for (int index = box_.begin[axis]; index < box_.end[axis]; ++index)
        cube_ids_[axis].push_back(blocks.part_of_id(axis, (index % count + count) % count / 2 * 2));
      for (int part = 0; part < cube_parts; ++part)
        part_ids_[part] += blocks.part_of_id(axis, part >> axis & 1);
    }
  }

  Box box_;
  Box domain_;
  int dimension_;
  std::array<std::int64_t, 3> strides_;
  std::array<std::int64_t, cube_parts> offsets_{};  // of a cube's parts
  std::array<HostInts, 3> faces_;
  HostInts sinks_;
  HostInts labels_;
  std::array<std::vector<NodeId>, 3> cube_ids_;
  std::array<NodeId, cube_parts> part_ids_{};
};

}  // namespace

CellGroups group_cells(const GridMatrix& matrix, const HaloPlan& all_around,
                       const Field<double>& scratch, const Field<double>& sums) {
  const Cubes cubes(matrix, all_around, scratch, sums);
  const Box owned = scratch.grid().owned();
  const Box begun = coarse_cells(owned, {1, 1, 1}, /*first_part=*/true);
  const int threads = threads_for(begun);
  CellGroups groups{std::vector<NewNodes>(threads), {}, {}, std::vector<NodeId>(owned.size())};
  std::vector<std::vector<GroupOfCells>> cells(threads);
  on_slabs("cartwright::linear::contract", begun, threads, [&](const Box& slab, int thread) {
    // Pages that stay unused cost nothing, while a list that grows is copied.
    groups.nodes[thread].nodes.reserve(2 * slab.size());
    groups.nodes[thread].links.reserve(10 * slab.size());
    in_order(slab, [&](Cell cube) { cubes.add_nodes(cube, groups.nodes[thread], cells[thread]); });
  });
  for (int thread = 0; thread < threads; ++thread) {
    groups.cells.insert(groups.cells.end(), cells[thread].begin(), cells[thread].end());
    for (const NewNodes::Node& node : groups.nodes[thread].nodes) groups.ids.push_back(node.id);
  }
  on_slabs("cartwright::linear::groups", owned, threads_for(owned),
           [&](const Box& slab, int /*thread*/) {
             in_order(slab, [&](Cell cell) {
               groups.of_owned[index_in(owned, cell)] = cubes.group_of(cell);
             });
           });
  return groups;
}

}  // namespace cartwright::detail
