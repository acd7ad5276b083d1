#pragma once

#include "euler_cell.hpp"
#include "terms/source.hpp"

#include <cartwright/detail/stage_state.hpp>

namespace cartwright::detail {

inline Buffered buffer_of(const Source& source) {
  return {static_cast<const double*>(source.data), source.layout};
}

/// The source during one explicit step, cell by cell.
struct SourceCells {
  Buffered pattern;  // if it comes from a field
  double factor = 1;
  bool has_formula = false;
  GridExpression::Kernel formula = {};
  std::int64_t step = 0;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_there() const {
    return has_formula || pattern.data != nullptr;
  }
  KOKKOS_FORCEINLINE_FUNCTION double operator()(Cell cell) const {
    return has_formula ? formula(cell, step) : factor * pattern.at(cell)();
  }
};

/// The same for a CPU, row by row.
struct SourceRows {
  const HeatSource* source = nullptr;
  Buffered pattern = {};
  std::int64_t step = 0;

  /// Makes its field the last input of `stage`, if it needs one.
  static void add_input(StageState& stage, const std::optional<HeatSource>& source) {
    if (!source || source->direct() != nullptr) return;
    stage.inputs.push_back(pointwise(source->pattern()));
    stage.read_shares.push_back(source->supported_share());
  }

  static SourceRows of(const std::optional<HeatSource>& source, std::span<const Source> inputs) {
    if (!source) return {};
    return {&*source, source->direct() == nullptr ? buffer_of(inputs.back()) : Buffered{},
            inputs.front().step};
  }

  [[nodiscard]] SourceCells cells() const {
    if (source == nullptr) return {};
    if (pattern.data != nullptr) return {pattern, source->factor(step)};
    return {{}, 1, true, source->direct()->kernel(), step};
  }

  /// At most `longest_strip` cells. They need not be owned if a deep halo repeats another rank's.
  [[nodiscard]] Strip strip(Cell first, int end, bool is_owned, StripScratch& scratch) const {
    if (source == nullptr) return {};
    if (pattern.data == nullptr) return source->direct()->strip(first, end, step, scratch);
    if (is_owned) {
      const auto [from, to] = source->support(first.y, first.z);
      first.x = std::max(first.x, from);
      end = std::min(end, to);
    }
    return {first.x, end, source->factor(step), pattern.at(first).base};
  }

  static const double* values_from(int x, const Strip& strip) {
    static constexpr auto ones = [] {
      std::array<double, longest_strip> all{};
      all.fill(1);
      return all;
    }();
    return strip.values != nullptr ? strip.values + (x - strip.begin) : ones.data();
  }
};

}  // namespace cartwright::detail
