#pragma once

#include "enclosure.hpp"

namespace cartwright::detail {

/// Of its parts, only the last may depend on x.
struct ProductOfParts {
  double scale;
  std::vector<std::size_t> parts = {};
};

/// A formula as a short program over tables. Its loads name a part by `table`.
struct Tabulation {
  Program program;
  std::vector<Program> parts;
  /// For each part of means: if it moves along several axes, its factors for each; else none.
  std::vector<std::vector<Program>> moving = {};
  std::vector<ProductOfParts> products = {};  // for means, the program as their sum
};

/// For values at points: the parts are the largest ones that depend on one variable alone.
Tabulation tabulate_values(const Program& formula);

/// For means over boxes within `cover`: the program gives the formula's mean from those of its
/// parts. It uses that the mean of a sum is the sum of the means, and that the same holds for a
/// product of factors that share no variable. A moving Gaussian so needs a table for each axis.
Tabulation tabulate_means(const Program& formula, const Cover& cover);

/// Formulas that add up to this one, each with the terms that have one factor in time.
std::vector<Program> summands_by_course(const Program& formula, const Cover& cover);

}  // namespace cartwright::detail
