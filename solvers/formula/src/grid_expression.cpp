#include <cartwright/solvers/cells.hpp>
#include <cartwright/solvers/grid_expression.hpp>

#include <cartwright/error.hpp>
#include <cartwright/grid/reduce.hpp>

#include "cell_means.hpp"
#include "tabulation.hpp"

#include <fmt/format.h>

#include <bit>

namespace cartwright {
namespace {

using detail::Instruction;
using detail::time_variable;

bool has_variable(unsigned variables, int variable) { return (variables >> variable & 1U) != 0; }

/// One cell along the axes that a table lacks.
Box table_of(Box cells, unsigned variables, std::optional<Face> face) {
  for (int axis = 0; axis < 3; ++axis) {
    if (!has_variable(variables, axis) || (face && axis_of(*face) == axis))
      cells = cells.with_range(axis, 0, 1);
  }
  return cells;
}

Scope scope_of(const Grid& grid, std::optional<Face> face, Interval time) {
  return face ? Scope::of(grid.geometry(), *face, time) : Scope::of(grid.geometry(), time);
}

Point center_of(Cell cell, const Grid& grid, std::optional<Face> face) {
  return face ? center_on(*face, grid.geometry(), cell) : grid.geometry().center(cell);
}

}  // namespace

GridExpression::GridExpression(Expression expression, const Grid& grid, std::optional<Face> face,
                               Values values)
    : expression_(std::move(expression)), grid_(grid), face_(face), values_(values) {
  const Box cells = table_of(grid.owned(), ~0U, face);
  kernel_.first_ = cells.begin;
  kernel_.extents_ = {cells.extent(0), cells.extent(1), cells.extent(2)};
  if (face) kernel_.scale_[axis_of(*face)] = 0;

  const detail::Tabulation parts =
      values == Values::means
          ? detail::tabulate_means(expression_.program(),
                                   detail::cover_of(scope_of(grid, face, {0, HUGE_VAL})))
          : detail::tabulate_values(expression_.program());
  over_tables_ = parts.program;
  for (const auto& [scale, tables] : parts.products) products_.push_back({scale, tables});
  std::int64_t entries_a_step = 1;
  for (const detail::Program& part : parts.parts) {
    const unsigned variables = detail::subtrees_of(part).back().variables;
    const Box own = table_of(grid.owned(), variables, face);
    Table& table = tables_.emplace_back(Table{part, variables, 0, own.size()});
    table.row_length = own.extent(0);
    if (values == Values::means) table.moving = parts.moving[tables_.size() - 1];
    table.row_steps = {own.extent(1) > 1 ? 1 : 0, own.extent(2) > 1 ? own.extent(1) : 0,
                       has_variable(variables, time_variable) ? own.size() / own.extent(0) : 0};
    if (has_variable(variables, time_variable))
      entries_a_step += table_of(grid.domain(), variables, face).size();
  }
  const std::int64_t room = std::max<std::int64_t>(grid.domain().size() / 8, 1 << 21);
  kernel_.slots_ = static_cast<int>(std::bit_floor(
      static_cast<unsigned>(std::clamp<std::int64_t>(room / entries_a_step, 1, max_steps))));
  spans_.resize(kernel_.slots_);

  std::int64_t size = 0;
  for (Table& table : tables_) {
    table.offset = size;
    size += table.size * (has_variable(table.variables, time_variable) ? kernel_.slots_ : 1);
  }
  host_tables_ = decltype(host_tables_)("cartwright::expression::tables", size);
  for (Table& table : tables_) {
    const std::int64_t rows = table.size / table.row_length;
    const int slots = has_variable(table.variables, time_variable) ? kernel_.slots_ : 1;
    table.supports.resize(rows * slots);
    tabulate(table, 0);
    double* first = host_tables_.data() + table.offset;
    for (int slot = 1; slot < slots; ++slot) {
      std::copy_n(first, table.size, first + slot * table.size);
      std::copy_n(table.supports.begin(), rows, table.supports.begin() + slot * rows);
    }
  }

  if (values == Values::at_centers) compile_for_strips();
  detail::Program program = parts.program;
  for (Instruction& load : program) {
    if (load.operation != detail::ExpressionOp::variable) continue;
    load.variable = static_cast<int>(tables_[load.table].variables);
    load.table = tables_[load.table].offset;
  }
  kernel_.program_ = detail::device_program("cartwright::expression::program", program);
  const decltype(kernel_.program_)::memory_space device;
  kernel_.tables_ = Kokkos::create_mirror_view_and_copy(device, host_tables_);
}

void GridExpression::tabulate(Table& table, int slot) {
  if (values_ == Values::means && face_ && grid_.owned_along(*face_).empty()) return;
  const Box cells = table_of(grid_.owned(), table.variables, face_);
  double* out = host_tables_.data() + table.offset + slot * table.size;
  if (values_ == Values::means) {
    const detail::TableCells all{grid_.geometry(), scope_of(grid_, face_, spans_[slot]),
                                 table_of(grid_.domain(), table.variables, face_)};
    if (!detail::write_moving_means(table.moving, all, cells, out))
      detail::write_cell_means(table.program, all, cells, out);
    const std::int64_t rows = table.size / table.row_length;
    for (std::int64_t row = 0; row < rows; ++row)
      table.supports[slot * rows + row] =
          detail::support_of({out + row * table.row_length, out + (row + 1) * table.row_length});
    return;
  }
  const int variable = std::countr_zero(table.variables);
  for (std::int64_t i = 0; i < cells.size(); ++i) {
    const double at = variable == time_variable ? detail::middle(spans_[slot])
                                                : center_of(cells.cell(i), grid_, face_)[variable];
    out[i] = detail::run_program(table.program.data(), static_cast<int>(table.program.size()),
                                 [&](const Instruction& /*load*/) { return at; });
  }
}

void GridExpression::set_times(std::int64_t first_step, std::span<const double> times) {
  std::vector<Interval> moments;
  for (const double time : times) moments.push_back({time, time});
  set_spans(first_step, moments);
}

void GridExpression::set_spans(std::int64_t first_step, std::span<const Interval> spans) {
  if (first_step < 0 || std::ssize(spans) > steps_at_once()) {
    throw InputError(
        fmt::format("this expression takes the times of at most {} steps, from step 0 "
                    "on; not of {} from step {}",
                    steps_at_once(), spans.size(), first_step));
  }
  const auto changes = [](const Table& table) {
    return has_variable(table.variables, time_variable);
  };
  if (std::ranges::none_of(tables_, changes)) return;
  bool has_changed = false;
  for (std::int64_t i = 0; i < std::ssize(spans); ++i) {
    const auto slot = static_cast<int>((first_step + i) % steps_at_once());
    if (std::exchange(spans_[slot], spans[i]) == spans[i]) continue;
    has_changed = true;
    for (Table& table : tables_) {
      if (changes(table)) tabulate(table, slot);
    }
  }
  if (!has_changed || kernel_.tables_.data() == host_tables_.data()) return;
  for (const Table& table : tables_) {
    if (!changes(table)) continue;
    const std::pair all_slots(table.offset, table.offset + steps_at_once() * table.size);
    Kokkos::deep_copy(Kokkos::subview(kernel_.tables_, all_slots),
                      Kokkos::subview(host_tables_, all_slots));
  }
}

bool GridExpression::has_small_tables() const {
  const unsigned axes = (1U << grid_.dimension()) - 1;
  return std::ranges::none_of(tables_,
                              [&](const Table& table) { return (table.variables & axes) == axes; });
}

double GridExpression::distance_from_centers() const {
  std::vector<double> largest;
  std::vector<double> farthest;
  for (const Table& table : tables_) {
    const Box cells = table_of(grid_.owned(), table.variables, face_);
    detail::Enclosure part(table.program);
    largest.push_back(0);
    farthest.push_back(0);
    for (std::int64_t i = 0; i < cells.size(); ++i) {
      const Point center = center_of(cells.cell(i), grid_, face_);
      const double mean = host_tables_(table.offset + i);
      const double distance =
          std::abs(part.evaluate({center.x, center.y, center.z, detail::middle(spans_[0])}) - mean);
      if (!std::isfinite(distance)) return HUGE_VAL;
      largest.back() = std::max(largest.back(), std::abs(mean));
      farthest.back() = std::max(farthest.back(), distance);
    }
  }
  // It is a sum of products, so it changes most if all terms are positive and all factors grow.
  detail::Program program = over_tables_;
  for (Instruction& instruction : program) instruction.constant = std::abs(instruction.constant);
  const auto grown_by = [&](double share) {
    return detail::run_program(program.data(), static_cast<int>(program.size()),
                               [&](const Instruction& load) {
                                 return largest[load.table] + share * farthest[load.table];
                               });
  };
  return grown_by(1) - grown_by(0);
}

void GridExpression::check_values(std::int64_t step, double least) const {
  std::int64_t first = 0;
  if (expression_.is_constant()) {
    const double value = expression_({});
    if (value >= least && std::isfinite(value)) return;
  } else {
    const Kernel values = kernel_;
    const Box domain = grid_.domain();
    const auto index_if_bad = KOKKOS_LAMBDA(Cell cell) {
      const double value = values(cell, step);
      return value >= least && std::fabs(value) < HUGE_VAL ? domain.size() : index_in(domain, cell);
    };
    first = reduce_cells(op::min, grid_.comm(), face_ ? grid_.owned_along(*face_) : grid_.owned(),
                         index_if_bad);
    if (first == domain.size()) return;
  }
  const Cell cell = grid_.domain().cell(first);
  const Point point = center_of(cell, grid_, face_);
  const Interval span = spans_[step % steps_at_once()];
  double value = expression_(point, detail::middle(span));
  const bool fails_there = !(value >= least && std::isfinite(value));
  if (!fails_there && values_ == Values::means) {
    // A factor that is no number spoils the products of tables even where another guards it.
    GridExpression at_centers(expression_, grid_, face_);
    at_centers.set_spans(0, {&span, 1});
    at_centers.check_values(0, least);
    const detail::TableCells cells{grid_.geometry(), scope_of(grid_, face_, span),
                                   table_of(grid_.domain(), ~0U, face_)};
    const detail::Cover around = cells.cover(box_of(cell));
    value = expression_.mean({{around[0].low, around[1].low, around[2].low},
                              {around[0].high, around[1].high, around[2].high},
                              span});
  }
  if (value >= least && std::isfinite(value)) {
    throw InputError(
        fmt::format("a part of '{}' is not a finite number in some cells; guard it with if",
                    expression_.text()),
        expression_.setting());
  }
  std::string place;
  if (!expression_.is_constant())
    place = (fails_there ? " at " : " in the cell at ") + describe_place(point, grid_.dimension());
  if (expression_.depends_on_time()) place += fmt::format(", t = {:g}", detail::middle(span));
  if (std::isinf(value) && !fails_there) {
    throw InputError(fmt::format("'{}' has no finite integral{}: it has a pole there, or switches "
                                 "or swings a million times; cap it with min, or give its mean",
                                 expression_.text(), place),
                     expression_.setting());
  }
  throw InputError(
      fmt::format("'{}' is {}{}; it must be {}", expression_.text(),
                  std::isnan(value) ? "NaN" : fmt::format("{:g}", value), place,
                  std::isfinite(value) ? fmt::format("{} or more", least) : "a finite number"),
      expression_.setting());
}

}  // namespace cartwright
