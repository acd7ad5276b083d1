// A GridExpression's values, a strip of cells at a time.

#include <cartwright/solvers/grid_expression.hpp>

#include <cartwright/grid/sweep.hpp>

#include "machine/row_run.hpp"

namespace cartwright {
namespace {

using detail::Strip;

struct AddStrip {
  template <class Width>
  CARTWRIGHT_FLATTENED static void run(Width /*width*/, const Strip& strip, double* to) {
    const int count = strip.end - strip.begin;
    if (strip.values == nullptr) {
      for (int i = 0; i < count; ++i) to[i] += strip.factor;
    } else {
#pragma omp simd
      for (int i = 0; i < count; ++i) to[i] += strip.factor * strip.values[i];
    }
  }
};

struct AtStep {
  GridExpression::Kernel values;
  std::int64_t step;

  KOKKOS_INLINE_FUNCTION double operator()(Cell cell) const { return values(cell, step); }
};

/// Whether a zero has a sign must not depend on where the strips begin.
template <class T>
void write_strip(const Strip& strip, T* out, int begin, int end) {
  std::fill(out, out + (end - begin), T{});
  for (int x = strip.begin; x < strip.end; ++x) {
    const double value = strip.values == nullptr ? 1 : strip.values[x - strip.begin];
    out[x - begin] = static_cast<T>(strip.factor * value + 0.0);
  }
}

template <class T>
void write_strips(const GridExpression& formula, const Field<T>& field, std::int64_t step) {
  if constexpr (detail::on_gpu) {
    fill(field, AtStep{formula.kernel(), step});
  } else {
    const auto update = [&](const detail::KernelOperands& operands, const Box& box,
                            const detail::LoopTuning& /*tuning*/) {
      const detail::OneOutput<T> out(operands.targets[0]);
      const auto write_slab = [&](const Box& slab, int /*thread*/) {
        detail::StripScratch scratch;
        constexpr int width = detail::longest_strip - detail::cache_line_bytes;
        detail::walk_rows(
            slab, {.tile_width = width}, 1, [&](int x, int end, int y, int z, int /*planes*/) {
              write_strip(formula.strip({x, y, z}, end, step, scratch), &out({x, y, z}), x, end);
            });
      };
      detail::on_slabs("cartwright::expression::write", box, detail::threads_for(box), write_slab);
    };
    const detail::StageState stage{{{field}}, {}, update};
    detail::check_components(stage.outputs, 1);
    detail::run_once(stage);
  }
}

}  // namespace

std::pair<int, int> detail::support_of(std::span<const double> values) {
  auto end = static_cast<int>(values.size());
  while (end > 0 && values[end - 1] == 0) --end;
  int begin = 0;
  while (begin < end && values[begin] == 0) ++begin;
  return {begin, end};
}

// Each table is the given value of its index, or the stream after that. The results follow.
void GridExpression::compile_for_strips() {
  detail::Dataflow flow;
  std::vector<int> stack;
  for (const detail::Instruction& next : over_tables_) {
    const int count = detail::operands_of(next.operation);
    const auto table = static_cast<int>(next.table);
    int value = 0;
    if (next.operation == detail::ExpressionOp::constant) {
      value = flow.constant(next.constant);
    } else if (next.operation == detail::ExpressionOp::variable) {
      const bool has_x = (tables_[table].variables & 1U) != 0 && kernel_.scale_.x != 0;
      value = has_x ? flow.read({table + 1, 0}) : flow.given(table, detail::Varies::by_row);
    } else {
      value = flow.apply(next, std::span(stack).last(count));
    }
    stack.resize(stack.size() - count);
    stack.push_back(value);
  }
  const detail::RowResult result{stack.back(), static_cast<int>(tables_.size()) + 1};
  for_strips_ = std::make_shared<detail::RowProgram>(detail::compile(flow, {&result, 1}));
}

inline std::int64_t GridExpression::row_of(const Table& table, Cell cell, std::int64_t step) const {
  return (cell.y - kernel_.first_.y) * table.row_steps[0] +
         (cell.z - kernel_.first_.z) * table.row_steps[1] +
         (step & (kernel_.slots_ - 1)) * table.row_steps[2];
}

inline Strip GridExpression::strip_of(const Product& product, Cell first, int end,
                                      std::int64_t step) const {
  Strip strip{first.x, end, product.scale};
  for (const std::size_t index : product.tables) {
    const Table& table = tables_[index];
    const std::int64_t row = row_of(table, first, step);
    const double* values = host_tables_.data() + table.offset + row * table.row_length;
    if (table.row_length == 1) {
      strip.factor *= *values;
      continue;
    }
    const int origin = kernel_.first_.x;
    if (std::isfinite(strip.factor)) {
      strip.begin = std::max(strip.begin, origin + table.supports[row].first);
      strip.end = std::min(strip.end, origin + table.supports[row].second);
    }
    strip.values = values + (strip.begin - origin);
  }
  return strip.factor == 0 || strip.begin >= strip.end ? Strip{} : strip;
}

Strip GridExpression::strip(Cell first, int end, std::int64_t step,
                            detail::StripScratch& scratch) const {
  if (values_ == Values::at_centers) {
    const auto row = [&](int index) {
      const Table& table = tables_[index];
      return host_tables_.data() + table.offset + row_of(table, first, step) * table.row_length;
    };
    const detail::RowRun machine(*for_strips_);
    machine.prepare(for_strips_->for_row, [&](int index) { return *row(index); });
    const auto tables = static_cast<int>(tables_.size());
    for (int i = 0; i < tables; ++i)
      machine.aim(i + 1, row(i) + (tables_[i].row_length > 1 ? first.x - kernel_.first_.x : 0));
    machine.aim(tables + 1, scratch.values);
    machine.run(end - first.x);
    return {first.x, end, 1, scratch.values};
  }
  Strip sum;
  double* const totals = scratch.values;
  bool is_summed = false;
  for (const Product& product : products_) {
    const Strip term = strip_of(product, first, end, step);
    if (term.begin == term.end) continue;
    if (sum.begin == sum.end) {
      sum = term;
      continue;
    }
    if (!std::exchange(is_summed, true)) {
      std::fill_n(totals, end - first.x, 0.0);
      detail::with_widest_vectors<AddStrip>(sum, totals + (sum.begin - first.x));
    }
    detail::with_widest_vectors<AddStrip>(term, totals + (term.begin - first.x));
    const int begin = std::min(sum.begin, term.begin);
    sum = {begin, std::max(sum.end, term.end), 1, totals + (begin - first.x)};
  }
  return sum;
}

void GridExpression::write(const Field<double>& field, std::int64_t step) const {
  write_strips(*this, field, step);
}

void GridExpression::write(const Field<float>& field, std::int64_t step) const {
  write_strips(*this, field, step);
}

}  // namespace cartwright
