#pragma once

#include <cartwright/grid/box.hpp>
#include <cartwright/solvers/detail/operations.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace cartwright {

/// The numbers from `low` to `high`, both included.
struct Interval {
  double low = 0;
  double high = 0;

  [[nodiscard]] double width() const { return high - low; }
  bool operator==(const Interval&) const = default;
};

/// A box in space during a span of time. It may be flat along any axis, and last no time.
struct Scope {
  Point min;
  Point max;
  Interval time = {};

  /// All of a grid's domain.
  static Scope of(const Geometry& geometry, Interval time = {});

  /// One of its faces.
  static Scope of(const Geometry& geometry, Face face, Interval time = {});
};

/// A formula in x, y, z and t, such as "100*sin(pi*t/40)". GridExpression brings it to kernels.
class Expression {
 public:
  Expression(double constant = 0);

  /// `setting` names the formula in the InputErrors that it causes, here and in a solver.
  static Expression parse(std::string_view text, std::string setting = {});

  [[nodiscard]] double operator()(Point point, double time = 0) const;

  /// Holds every value in `scope` that is a number, and may hold more.
  [[nodiscard]] Interval range(const Scope& scope) const;

  /// The mean over `scope`, however narrow the formula's pulses and peaks are. It is not finite if
  /// the integral is not, or if the formula switches or swings over a million times.
  [[nodiscard]] double mean(const Scope& scope) const;

  /// The first `most` moments within `scope` at which the formula jumps or has a kink, wherever
  /// that moment does not depend on the place. Each is the first time with the new value.
  [[nodiscard]] std::vector<double> switch_times(const Scope& scope, std::size_t most) const;

  /// Whether nothing in `scope` switches or peaks in time, so that any moment stands for the span.
  [[nodiscard]] bool is_gentle_in_time(const Scope& scope) const;

  /// Whether from the time `from` to the end of `scope` the formula no longer changes in time, but
  /// for a share `tolerance` of how its parts change in all of `scope`.
  [[nodiscard]] bool is_settled(const Scope& scope, double from, double tolerance) const;

  /// Formulas that add up to this one within `scope`, each of the terms that change alike in time.
  [[nodiscard]] std::vector<Expression> summands_by_course(const Scope& scope) const;

  /// The product of both. Errors in it name this one's setting.
  [[nodiscard]] Expression times(const Expression& factor) const;

  [[nodiscard]] bool is_constant() const;
  [[nodiscard]] bool is_zero() const { return is_constant() && (*this)({}) == 0; }
  [[nodiscard]] bool depends_on_time() const;
  [[nodiscard]] bool depends_on_place() const;

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const std::string& setting() const { return setting_; }
  [[nodiscard]] const std::vector<detail::Instruction>& program() const { return program_; }

 private:
  std::vector<detail::Instruction> program_;
  std::string text_;
  std::string setting_;
};

}  // namespace cartwright
