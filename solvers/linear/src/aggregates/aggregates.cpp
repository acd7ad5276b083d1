#include "aggregates.hpp"

#include "chebyshev.hpp"
#include "pairing.hpp"
#include "transfer.hpp"

#include <algorithm>

namespace cartwright::detail {
namespace {

// A group's one value makes steps of a smooth slope. Those have about twice its energy, so a coarse
// level finds too little. With this factor, the eigenvalues of a cycle times its matrix end here.
constexpr double overcorrection = 1.5;

// The share of that range from which on two visits to a level even them out.
constexpr double least_share = 0.15;

// A smaller level gains nothing by a second visit.
constexpr double least_doubled = 60;

// The most that making the levels takes if a cube has about one group.
constexpr double bytes_per_cell = 70;

void sum_cells(const NodeValues& to, const DeviceList<int>& slots,
               const DeviceList<GroupOfCells>& groups, const Field<double>& from) {
  const FieldView<double> in = from.view();
  const int dimension = from.grid().dimension();
  const std::ptrdiff_t row = dimension > 1 ? in.stride(1) : 0;
  const std::ptrdiff_t plane = dimension > 2 ? in.stride(2) : 0;
  for_each_cell(
      "cartwright::linear::restrict", first_items(groups.size()), KOKKOS_LAMBDA(Cell i) {
        const double* first = &in(groups(i.x).first);
        const unsigned parts = groups(i.x).parts;
        const auto pair = [&](unsigned bit, std::ptrdiff_t offset) {
          return ((parts & bit) != 0 ? first[offset] : 0) +
                 ((parts & 2 * bit) != 0 ? first[offset + 1] : 0);
        };
        to(slots(i.x)) = (pair(1, 0) + pair(4, row)) + (pair(16, plane) + pair(64, plane + row));
      });
}

struct AddGroup {
  const double* values;
  const int* slots;
  Box owned;

  KOKKOS_INLINE_FUNCTION double operator()(Near<double> own) const {
    return own() + values[slots[index_in(owned, own.cell())]];
  }
};

void sum_members(const NodeValues& to, const DeviceList<int>& slots, const DeviceList<int>& starts,
                 const DeviceList<int>& members, const NodeValues& from) {
  for_each_cell(
      "cartwright::linear::restrict", first_items(starts.size() - 1), KOKKOS_LAMBDA(Cell group) {
        double sum = 0;
        for (int i = starts(group.x); i < starts(group.x + 1); ++i) sum += from(members(i));
        to(slots(members(starts(group.x)))) = sum;
      });
}

void add_groups(const NodeValues& to, const DeviceList<int>& slots, const NodeValues& from) {
  for_each_cell(
      "cartwright::linear::prolong", first_items(slots.size()),
      KOKKOS_LAMBDA(Cell i) { to(i.x) += from(slots(i.x)); });
}

}  // namespace

Aggregates::Aggregates(const Grid& grid)
    : all_around_(grid, {moore(grid.dimension())}),
      rest_of_cubes_(
          grid, {parts_of_a_cell({1, grid.dimension() > 1 ? 1 : 0, grid.dimension() > 2 ? 1 : 0},
                                 grid.dimension())}),
      smoothing_weights_(smoothing_weights(smoothing_steps)),
      visit_weights_(chebyshev_weights(2, least_share * overcorrection, overcorrection)) {
  grid.require_memory(bytes_per_cell / sizeof(double) * Field<double>::bytes_per_rank(grid),
                      "multigrid for such a mix of conductances");
}

void Aggregates::set_matrix(const GridMatrix& matrix, const Field<double>& scratch,
                            const Field<double>& more_scratch) {
  levels_.clear();
  CellGroups groups = group_cells(matrix, all_around_, scratch, more_scratch);
  NodeNetwork network(GroupBlocks(scratch.grid()), std::move(groups.nodes));
  std::vector<int> slots;
  const std::size_t length =
      summed_routes_.emplace(network.blocks, network.ids, groups.ids, slots).length();
  summed_slots_ = upload(slots);
  summed_ = upload(groups.cells);
  Transfer transfer{Routes(network.blocks, network.ids, groups.of_owned, slots), upload(slots)};
  groups = {};
  slots = std::vector<int>();
  add_levels(std::move(network), std::move(transfer), length);
}

/// Down to nodes that have no links.
void Aggregates::add_levels(NodeNetwork network, Transfer transfer, std::size_t length) {
  const Grid grid = network.blocks.grid();
  const auto total = [&](std::size_t count) {
    return static_cast<double>(grid.comm().unchecked().allreduce(count, op::sum));
  };
  double most_misfit = Pairing::usual_misfit;
  double count = total(network.ids.size());
  auto last_doubled = static_cast<double>(grid.domain().size());
  while (total(network.targets.size()) > 0) {
    // So the work still falls from level to level.
    const bool is_doubled = 3 * count < last_doubled && count > least_doubled;
    if (is_doubled) last_doubled = count;

    const std::vector<NodeId> groups = network.find_groups(most_misfit);
    const Members members(network.ids, groups);
    NodeNetwork coarse(network.blocks.larger(), contract(network, groups, members));
    std::vector<int> slots;
    Transfer down{Routes(coarse.blocks, coarse.ids, groups, slots), upload(slots),
                  upload(members.starts), upload(members.nodes)};
    length = std::max(length, transfer.routes.length());
    levels_.push_back(
        {std::exchange(transfer, std::move(down)),
         NodeLevel(std::exchange(network, std::move(coarse)), std::exchange(length, 0)),
         is_doubled});
    const double finer = std::exchange(count, total(network.ids.size()));
    if (2 * count > finer) most_misfit *= 2;
  }
  length = std::max(length, transfer.routes.length());
  levels_.push_back({std::move(transfer), NodeLevel(std::move(network), length), false});
}

Stage Aggregates::correcting(const Field<double>& solution, const Field<double>& residual) {
  Level& first = levels_.front();
  rest_of_cubes_.exchange(residual);
  sum_cells(first.nodes.right_side(), summed_slots_, summed_, residual);
  summed_routes_.value().store(first.nodes.right_side());
  solve(0);
  first.transfer.routes.fetch(first.nodes.solution());
  const AddGroup add{first.nodes.solution().data(), first.transfer.slots.data(),
                     solution.grid().owned()};
  return stage(solution, add, pointwise(solution));
}

void Aggregates::cycle(std::size_t level) {
  NodeLevel& own = levels_[level].nodes;
  if (level + 1 == levels_.size()) return own.relax_from_zero(1);
  own.relax_from_zero(smoothing_weights_[0]);
  for (const double weight : std::span(smoothing_weights_).subspan(1)) own.relax(weight);
  auto& [transfer, coarse, is_visited_twice] = levels_[level + 1];
  sum_members(coarse.right_side(), transfer.slots, transfer.starts, transfer.members,
              own.residual());
  transfer.routes.store(coarse.right_side());
  solve(level + 1);
  transfer.routes.fetch(coarse.solution());
  add_groups(own.solution(), transfer.slots, coarse.solution());
  for (const double weight : smoothing_weights_) own.relax(weight);
}

/// Two visits with Chebyshev's weights keep the errors of the levels from adding up (Axelsson and
/// Vassilevski's AMLI cycle). Unlike steps of conjugate gradients, they are linear, and need no
/// sums over the ranks.
void Aggregates::solve(std::size_t level) {
  cycle(level);
  if (!levels_[level].is_visited_twice) return;
  const double first = visit_weights_[0];
  const double second = visit_weights_[1];
  levels_[level].nodes.put_aside(first);
  cycle(level);
  const double peak = (first + second) * (first + second) / (4 * first * second);
  levels_[level].nodes.take_back(overcorrection / peak * first, overcorrection / peak * second);
}

}  // namespace cartwright::detail
