#pragma once

// Kernels as data. A program that gets its equations at run time builds them from terms, and
// term_stages.hpp runs them with no compiler.

#include <cartwright/grid/box.hpp>
#include <cartwright/solvers/formula_names.hpp>
#include <cartwright/stencil.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cartwright {
namespace detail {
struct TermNode;
}

/// What the text of a Term may name, beside all that any formula may.
struct TermNames {
  std::vector<std::string> fields;      ///< the inputs, in their order
  int dimension;                        ///< of the grid
  int order = 2;                        ///< of the derivatives: 2, 4, 6 or 8
  std::optional<Stencil> stencil = {};  ///< for `around`; if given, reads must keep to it
  std::uint64_t seed = 0;               ///< each `random()` makes a seed of its own from it
  const FormulaNames* names = nullptr;  ///< parameters and tables

  /// Throws an InputError if a formula could not have a field of this name, or if one of `fields`,
  /// a parameter or a table has it already.
  void check_new_field(std::string_view name) const;
};

/// A formula of the values around a cell, of its place and of the time. Copies share it. Its sums
/// and products are rounded as they are written, so it gives the bits of the same C++.
class Term {
 public:
  static constexpr int farthest_read = 15;        ///< in cells, along each axis
  static constexpr int longest_chain = 5000;      ///< of operations that each need the one before
  static constexpr int most_operations = 50'000;  ///< in one stage

  /// A number is a term too.
  Term(double constant = 0);

  /// Reads a formula such as "2e-5*laplace(u) - u*v[1,0]^2". `setting` names it in InputErrors.
  static Term parse(std::string_view text, const TermNames& names, std::string setting = {});

  /// The cell's own value in the input with this index. For a neighbor's, see `shifted`.
  static Term input(int index, int component = 0);
  /// x, y or z of the value that is being computed.
  static Term coordinate(int axis);
  /// The cell's index in the whole grid.
  static Term cell_index(int axis);
  /// dx, dy or dz.
  static Term spacing(int axis);
  /// The time at the start of the step, or of the Runge-Kutta substep.
  static Term time();
  /// The number of steps taken before this one.
  static Term step();
  /// The length of the step. Sweeps and reductions have none, and refuse it.
  static Term dt();
  /// What `CellRandom(seed).uniform` gives for the cell and the step.
  static Term uniform_random(std::uint32_t seed);
  /// The same of `CellRandom::normal`.
  static Term normal_random(std::uint32_t seed);

  /// Applies an operator or a function by its name in formulas, such as "+", "<=", "and", "not",
  /// "^", "sin" or "if". Whole powers up to 8 become products, from the left. Throws an InputError
  /// if there is none with that many operands.
  static Term apply(std::string_view name, std::span<const Term> operands);

  /// The table's value at `argument`.
  static Term look_up(const Table& table, const Term& argument);

  /// The same formula, evaluated in the cell that lies `offset` away.
  [[nodiscard]] Term shifted(Cell offset) const;

  /// Its value, if it is a plain number.
  [[nodiscard]] std::optional<double> constant() const;

  /// For the library.
  explicit Term(std::shared_ptr<const detail::TermNode> node) : node_(std::move(node)) {}
  /// For the library.
  [[nodiscard]] const std::shared_ptr<const detail::TermNode>& node() const { return node_; }

 private:
  std::shared_ptr<const detail::TermNode> node_;
};

Term operator-(const Term& a);                 ///< The negative.
Term operator+(const Term& a, const Term& b);  ///< The sum.
Term operator-(const Term& a, const Term& b);  ///< The difference.
Term operator*(const Term& a, const Term& b);  ///< The product.
Term operator/(const Term& a, const Term& b);  ///< The quotient.

/// The first derivative along `axis`, by the central difference of the `order` 2, 4, 6 or 8.
Term derivative(const Term& of, int axis, int order = 2);

/// The same for the second derivative.
Term second_derivative(const Term& of, int axis, int order = 2);

/// The sum of the second derivatives along the first `dimension` axes.
Term laplace(const Term& of, int dimension, int order = 2);

/// The divergence of `coefficient` times the gradient of `of`, from fluxes between the cells. It
/// reaches `order - 1` cells. Resistances add up where the coefficient jumps, and 0 is a barrier.
Term div_grad(const Term& coefficient, const Term& of, int dimension, int order = 2);

/// The sum over the stencil's offsets, in their order and without the center.
Term around(const Term& of, const Stencil& stencil);

/// What some terms need and cost, when they are evaluated together.
struct TermSummary {
  /// A value of an input.
  struct Read {
    int input;
    int component;
    Cell offset;
  };

  std::vector<Read> reads;  ///< each once
  int operations = 0;       ///< for each cell; what occurs several times counts once
  bool has_time = false;    ///< whether any has t, dt or the step count
  bool has_dt = false;      ///< whether any has dt
  bool has_random = false;  ///< whether any has random numbers

  /// The offsets at which one input is read, or any, without the center. Nothing if there is none.
  [[nodiscard]] std::optional<Stencil> stencil(int dimension, std::optional<int> input = {}) const;
};

/// Throws an InputError if they have more than Term::most_operations.
TermSummary summarize(std::span<const Term> terms);

}  // namespace cartwright
