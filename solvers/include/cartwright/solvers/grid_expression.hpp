#pragma once

#include <cartwright/grid/grid.hpp>
#include <cartwright/solvers/expression.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace cartwright {

/// An expression made ready for kernels, on a rank's cells or on its part of a wall. Every part of
/// the formula that depends on one variable alone is worked out once for each coordinate or step,
/// so sin(x)*sin(y)*sin(t) costs a cell three loads and two products.
class GridExpression {
 public:
  /// How many consecutive steps can have their time set at once.
  static constexpr int max_steps = 128;

  /// What a kernel captures. It sees later calls to `set_times`.
  class Kernel {
   public:
    [[gnu::noinline]] KOKKOS_INLINE_FUNCTION double operator()(Cell cell,
                                                               std::int64_t step = 0) const {
      const int index[] = {(cell.x - first_.x) * scale_.x, (cell.y - first_.y) * scale_.y,
                           (cell.z - first_.z) * scale_.z, static_cast<int>(step % max_steps)};
      return detail::run_program(program_.data(), static_cast<int>(program_.size()),
                                 [&](const detail::Instruction& load) {
                                   return tables_(load.table + index[load.variable]);
                                 });
    }

   private:
    friend class GridExpression;

    Kokkos::View<detail::Instruction*> program_;
    Kokkos::View<double*> tables_;
    Cell first_;
    Cell scale_{1, 1, 1};  // 0 across a wall
  };

  /// At the centers of the owned cells or, given a face, at the points of it in front of them.
  /// Every step's time is 0 at first.
  GridExpression(Expression expression, const Grid& grid, std::optional<Face> face = {});

  /// Sets the times of the steps from `first_step` on, at most `max_steps` of them.
  void set_times(std::int64_t first_step, std::span<const double> times);

  [[nodiscard]] const Kernel& kernel() const { return kernel_; }
  [[nodiscard]] const Expression& expression() const { return expression_; }

  /// Throws an InputError that names the first place where the value at `step` is not finite, or
  /// below `least`. Collective.
  void check_values(std::int64_t step, double least = -HUGE_VAL) const;

 private:
  struct Table {
    std::vector<detail::Instruction> program;
    int variable;
    std::int64_t offset;
  };

  [[nodiscard]] Point position(Cell cell) const;
  void tabulate(const Table& table, std::int64_t index, double at);

  Expression expression_;
  Grid grid_;
  std::optional<Face> face_;
  Kernel kernel_;
  Kokkos::View<double*, Kokkos::HostSpace> host_tables_;
  std::vector<Table> time_tables_;
  std::vector<double> times_ = std::vector<double>(max_steps);
};

}  // namespace cartwright
