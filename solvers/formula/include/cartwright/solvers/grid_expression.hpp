#pragma once

#include <cartwright/detail/device_list.hpp>
#include <cartwright/grid/field.hpp>
#include <cartwright/solvers/detail/strips.hpp>
#include <cartwright/solvers/expression.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace cartwright {
namespace detail {
struct RowProgram;

/// A copy of `program`, and of the tables that it calls, where kernels can read it.
Kokkos::View<Instruction*> device_program(const std::string& label,
                                          std::vector<Instruction> program);
}  // namespace detail

/// An expression made ready for kernels, on a rank's cells or on its part of a wall. The parts of
/// the formula that depend on few variables are worked out once for each coordinate or step, so
/// sin(x)*sin(y)*sin(t) costs a cell three loads and two products.
class GridExpression {
 public:
  /// The most consecutive steps that can have their time set at once.
  static constexpr int max_steps = 128;

  /// What a cell and a step get of the formula.
  enum class Values {
    at_centers,  ///< of the cells, or of their faces on a wall, and in the middle of a step
    means,       ///< over those and over the step, as `Expression::mean` gives them
  };

  /// What a kernel captures. It sees later calls to `set_times`.
  class Kernel {
   public:
    /// The value in `cell` during `step`.
    [[gnu::noinline]] KOKKOS_INLINE_FUNCTION double operator()(Cell cell,
                                                               std::int64_t step = 0) const {
      const int at[] = {(cell.x - first_.x) * scale_.x, (cell.y - first_.y) * scale_.y,
                        (cell.z - first_.z) * scale_.z, static_cast<int>(step) & (slots_ - 1)};
      return detail::run_program(
          program_.data(), static_cast<int>(program_.size()), [&](const detail::Instruction& load) {
            const auto has = [&](int variable) { return (load.variable >> variable & 1) != 0; };
            std::int64_t index = has(detail::time_variable) ? at[detail::time_variable] : 0;
            if (has(2)) index = index * extents_.z + at[2];
            if (has(1)) index = index * extents_.y + at[1];
            if (has(0)) index = index * extents_.x + at[0];
            return tables_(load.table + index);
          });
    }

   private:
    friend class GridExpression;

    detail::DeviceList<detail::Instruction> program_;
    detail::DeviceList<double> tables_;
    Cell first_;
    Cell extents_;
    Cell scale_{1, 1, 1};    // 0 across a wall
    int slots_ = max_steps;  // for steps; a power of two
  };

  /// On the owned cells or, given a face, on the part of it in front of them. Every step's time is
  /// 0 at first. The values do not depend on the decomposition. Local.
  GridExpression(Expression expression, const Grid& grid, std::optional<Face> face = {},
                 Values values = Values::at_centers);

  /// `max_steps`, or fewer if the means take a large table for each step. The same on all ranks.
  [[nodiscard]] int steps_at_once() const { return kernel_.slots_; }

  /// Sets the times of the steps from `first_step` on, at most `steps_at_once()` of them.
  void set_times(std::int64_t first_step, std::span<const double> times);

  /// The same with the span of time that each step lasts.
  void set_spans(std::int64_t first_step, std::span<const Interval> spans);

  /// For a kernel to capture by value.
  [[nodiscard]] const Kernel& kernel() const { return kernel_; }

  /// For the library's loops on a CPU: the values during `step` from `first` up to `end` along x,
  /// which is at most `longest_strip` further. Means have the bits of the kernel's.
  [[nodiscard]] detail::Strip strip(Cell first, int end, std::int64_t step,
                                    detail::StripScratch& scratch) const;

  /// Sets a field on the same grid, with one component, to the values during `step`. Local.
  void write(const Field<double>& field, std::int64_t step = 0) const;

  /// The same in single precision.
  void write(const Field<float>& field, std::int64_t step = 0) const;

  /// Whether no table has an entry for each cell.
  [[nodiscard]] bool has_small_tables() const;

  /// As it was given.
  [[nodiscard]] const Expression& expression() const { return expression_; }

  /// Throws an InputError that names the first place where the value at `step` is not finite, or
  /// below `least`. Collective.
  void check_values(std::int64_t step, double least = -HUGE_VAL) const;

  /// For means: a bound on how far those of step 0 lie from the values at the cells' centers, found
  /// from the tables alone. Local.
  [[nodiscard]] double distance_from_centers() const;

 private:
  struct Table {
    std::vector<detail::Instruction> program;
    unsigned variables;
    std::int64_t offset;
    std::int64_t size;  // for one step
    // A row is the entries along x, or the only one. These lead to the next along y, z and t.
    std::array<std::int64_t, 3> row_steps = {};
    int row_length = 1;
    std::vector<std::vector<detail::Instruction>> moving =
        {};                                          // its factors by axis, if it has such
    std::vector<std::pair<int, int>> supports = {};  // of the rows: all beyond is 0
  };

  struct Product {
    double scale;
    std::vector<std::size_t> tables;
  };

  void tabulate(Table& table, int slot);
  void compile_for_strips();
  [[nodiscard]] std::int64_t row_of(const Table& table, Cell cell, std::int64_t step) const;
  [[nodiscard]] detail::Strip strip_of(const Product& product, Cell first, int end,
                                       std::int64_t step) const;

  Expression expression_;
  Grid grid_;
  std::optional<Face> face_;
  Values values_;
  Kernel kernel_;
  Kokkos::View<double*, Kokkos::HostSpace> host_tables_;
  std::vector<detail::Instruction> over_tables_;  // the program whose loads name a table by index
  std::shared_ptr<const detail::RowProgram> for_strips_;  // the same for a CPU's loops
  std::vector<Table> tables_;
  std::vector<Product> products_;  // whose sum the means are
  std::vector<Interval> spans_;    // by slot
};

/// Sets a field with one component to a formula at t = 0. The cells get its means, so that a spot
/// smaller than a cell counts in full. If all of those lie within 0.5% of the formula's range from
/// its values at the centers, the cells get these. Throws an InputError that names the place where
/// it is not finite. Collective.
void fill(const Field<double>& field, const Expression& formula);

/// The same in single precision.
void fill(const Field<float>& field, const Expression& formula);

}  // namespace cartwright
