#include <cartwright/solvers/grid_expression.hpp>

#include <cartwright/error.hpp>
#include <cartwright/grid/reduce.hpp>

#include <fmt/format.h>

#include <bit>
#include <limits>

namespace cartwright {
namespace {

using detail::ExpressionOp;
using detail::Instruction;
using detail::time_variable;

/// The part of a program that ends at some instruction and gives one value.
struct Subtree {
  std::size_t begin;
  unsigned variables;  // a bit each
};

std::vector<Subtree> subtrees_of(const std::vector<Instruction>& program) {
  std::vector<Subtree> subtrees;
  for (const Instruction& instruction : program) {
    const bool loads = instruction.operation == ExpressionOp::variable;
    Subtree tree{subtrees.size(), loads ? 1U << instruction.variable : 0};
    for (int i = 0; i < detail::operands_of(instruction.operation); ++i) {
      const Subtree operand = subtrees[tree.begin - 1];
      tree = {operand.begin, tree.variables | operand.variables};
    }
    subtrees.push_back(tree);
  }
  return subtrees;
}

/// The index in the whole grid of a cell with a bad value; for a good one, the largest integer.
struct BadCell {
  static constexpr std::int64_t none = std::numeric_limits<std::int64_t>::max();

  GridExpression::Kernel values;
  std::int64_t step;
  double least;
  Cell cells;

  KOKKOS_INLINE_FUNCTION std::int64_t operator()(Cell cell) const {
    const double value = values(cell, step);
    if (value >= least && std::fabs(value) < HUGE_VAL) return none;
    return (std::int64_t{cell.z} * cells.y + cell.y) * cells.x + cell.x;
  }
};

}  // namespace

GridExpression::GridExpression(Expression expression, const Grid& grid, std::optional<Face> face)
    : expression_(std::move(expression)), grid_(grid), face_(face) {
  const Box owned = grid.owned();
  kernel_.first_ = owned.begin;
  if (face) kernel_.scale_[axis_of(*face)] = 0;
  const auto entries = [&](int variable) {
    if (variable == time_variable) return max_steps;
    return kernel_.scale_[variable] == 0 ? 1 : owned.extent(variable);
  };

  // From the end of the program, the first subtree in one variable that is met is a largest one.
  const std::vector<Instruction>& source = expression_.program();
  const std::vector<Subtree> subtrees = subtrees_of(source);
  std::vector<Instruction> reversed;
  std::vector<Table> tables;
  std::int64_t size = 0;
  for (std::size_t end = source.size(); end > 0;) {
    const auto [begin, used] = subtrees[end - 1];
    if (!std::has_single_bit(used)) {
      reversed.push_back(source[--end]);
      continue;
    }
    const int variable = std::countr_zero(used);
    tables.push_back({{source.data() + begin, source.data() + end}, variable, size});
    reversed.push_back({.operation = ExpressionOp::variable, .variable = variable, .table = size});
    size += entries(variable);
    end = begin;
  }

  const Kokkos::View<Instruction*, Kokkos::HostSpace> program("cartwright::expression::program",
                                                              reversed.size());
  std::ranges::reverse_copy(reversed, program.data());
  const decltype(kernel_.program_)::memory_space device;
  kernel_.program_ = Kokkos::create_mirror_view_and_copy(device, program);

  host_tables_ = decltype(host_tables_)("cartwright::expression::tables", size);
  for (const Table& table : tables) {
    const int axis = table.variable;
    for (int i = 0; i < entries(axis); ++i) {
      Cell cell = owned.begin;
      if (axis != time_variable) cell[axis] += i;
      tabulate(table, i, axis == time_variable ? 0 : position(cell)[axis]);
    }
    if (axis == time_variable) time_tables_.push_back(table);
  }
  kernel_.tables_ = Kokkos::create_mirror_view_and_copy(device, host_tables_);
}

Point GridExpression::position(Cell cell) const {
  Point point = grid_.geometry().center(cell);
  if (face_) point[axis_of(*face_)] = grid_.geometry().coordinate_of(*face_);
  return point;
}

void GridExpression::tabulate(const Table& table, std::int64_t index, double at) {
  host_tables_(table.offset + index) =
      detail::run_program(table.program.data(), static_cast<int>(table.program.size()),
                          [&](const Instruction& /*load*/) { return at; });
}

void GridExpression::set_times(std::int64_t first_step, std::span<const double> times) {
  if (first_step < 0 || times.size() > max_steps) {
    throw InputError(
        fmt::format("an expression takes the times of at most {} steps, from step 0 "
                    "on; not of {} from step {}",
                    max_steps, times.size(), first_step));
  }
  if (time_tables_.empty()) return;
  for (std::int64_t i = 0; i < std::ssize(times); ++i) {
    const std::int64_t slot = (first_step + i) % max_steps;
    times_[slot] = times[i];
    for (const Table& table : time_tables_) tabulate(table, slot, times[i]);
  }
  Kokkos::deep_copy(kernel_.tables_, host_tables_);
}

void GridExpression::check_values(std::int64_t step, double least) const {
  std::int64_t first = 0;
  if (expression_.is_constant()) {
    const double value = expression_({});
    if (value >= least && std::isfinite(value)) return;
  } else {
    first = reduce_cells(op::min, grid_.comm(), face_ ? grid_.owned_along(*face_) : grid_.owned(),
                         BadCell{kernel_, step, least, grid_.domain().end});
    if (first == BadCell::none) return;
  }
  const Point point = position(grid_.domain().cell(first));
  const double time = times_[step % max_steps];
  std::string place;
  for (int axis = 0; axis < grid_.dimension() && !expression_.is_constant(); ++axis) {
    place += fmt::format("{} {} = {:g}", axis == 0 ? " at" : ",", "xyz"[axis], point[axis]);
  }
  if (expression_.depends_on_time()) place += fmt::format(", t = {:g}", time);
  const double value = expression_(point, time);
  throw InputError(
      fmt::format("'{}' is {}{}; it must be {}", expression_.text(),
                  std::isnan(value) ? "NaN" : fmt::format("{:g}", value), place,
                  std::isfinite(value) ? fmt::format("{} or more", least) : "a finite number"),
      expression_.setting());
}

}  // namespace cartwright
