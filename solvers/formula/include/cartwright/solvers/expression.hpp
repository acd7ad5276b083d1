#pragma once

#include <cartwright/grid/box.hpp>
#include <cartwright/solvers/detail/operations.hpp>
#include <cartwright/solvers/formula_names.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <string_view>
#include <vector>

namespace cartwright {
namespace detail {
enum class FormulaVariables { place_and_time, temperature };
}

/// The numbers from `low` to `high`, both included.
struct Interval {
  double low = 0;   ///< the least
  double high = 0;  ///< the greatest

  /// Negative if it holds no number.
  [[nodiscard]] double width() const { return high - low; }
  /// The greatest absolute value of its numbers.
  [[nodiscard]] double magnitude() const { return std::max(-low, high); }
  /// The least.
  [[nodiscard]] double distance_from_zero() const { return std::max({low, -high, 0.0}); }
  bool operator==(const Interval&) const = default;  ///< Compares both ends.
};

/// The interval that holds no number.
inline constexpr Interval no_values{HUGE_VAL, -HUGE_VAL};

/// The least interval that holds both.
inline Interval hull(Interval a, Interval b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

/// "x = 1, y = 2", for messages.
std::string describe_place(Point point, int dimension);

/// A box in space during a span of time. It may be flat along any axis, and last no time.
struct Scope {
  Point min;           ///< the lowest corner
  Point max;           ///< the highest
  Interval time = {};  ///< s

  /// All of a grid's domain.
  static Scope of(const Geometry& geometry, Interval time = {});

  /// One of its faces.
  static Scope of(const Geometry& geometry, Face face, Interval time = {});
};

/// How surfaces run through a box.
struct SurfaceParts {
  /// By axis, the coordinates at which a cross-section changes abruptly, in no order. All flat
  /// surfaces across that axis are among them.
  std::array<std::vector<double>, 3> cuts;

  /// About the magnitudes of the other surfaces' normals. It is 0 along an axis that each surface
  /// is parallel or perpendicular to.
  Point slant;
};

/// A formula in x, y, z and t, such as "100*sin(pi*t/40)". GridExpression brings it to kernels.
class Expression {
 public:
  /// A number is a formula too.
  Expression(double constant = 0);

  /// `setting` names the formula in the InputErrors that it causes, here and in a solver. It may
  /// use the parameters in `names`, and call the tables there.
  static Expression parse(std::string_view text, std::string setting = {},
                          const FormulaNames& names = {});

  /// The value at a place and a time, on the host.
  [[nodiscard]] double operator()(Point point, double time = 0) const;

  /// Holds every value in `scope` that is a number, and may hold more.
  [[nodiscard]] Interval range(const Scope& scope) const;

  /// The mean over `scope`, however narrow the formula's pulses and peaks are. It is not finite if
  /// the integral is not, or if the formula switches or swings over a million times.
  [[nodiscard]] double mean(const Scope& scope) const;

  /// The first `most` moments within `scope` at which the formula jumps or has a kink, wherever
  /// that moment does not depend on the place. Each is the first time with the new value. The
  /// slight kinks of a table that follows a smooth curve closely do not count.
  [[nodiscard]] std::vector<double> switch_times(const Scope& scope, std::size_t most) const;

  /// Adds the first `most` shares of a straight way, from 0 to 1, at which it does so at the time
  /// 0.
  void add_switches(Point from, Point to, std::size_t most, std::vector<double>& shares) const;

  /// Adds how the surfaces on which it does so run through `scope`, with `most` cuts an axis at
  /// most.
  void add_surfaces(const Scope& scope, std::size_t most, SurfaceParts& parts) const;

  /// False if, as a condition, it is sure to hold in all of `scope` or in none of it.
  [[nodiscard]] bool may_hold_in_part(const Scope& scope) const;

  /// Whether nothing in `scope` switches or peaks in time, so that any moment stands for the span.
  [[nodiscard]] bool is_gentle_in_time(const Scope& scope) const;

  /// Whether from the time `from` to the end of `scope` the formula no longer changes in time, but
  /// for a share `tolerance` of how its parts change in all of `scope`.
  [[nodiscard]] bool is_settled(const Scope& scope, double from, double tolerance) const;

  /// Whether within `scope` it is more than fixed shapes that are each scaled in time.
  [[nodiscard]] bool moves(const Scope& scope) const;

  /// Formulas that add up to this one within `scope`, each of the terms that change alike in time.
  [[nodiscard]] std::vector<Expression> summands_by_course(const Scope& scope) const;

  /// The product of both. Errors in it name this one's setting.
  [[nodiscard]] Expression times(const Expression& factor) const;

  /// Whether it has no variable.
  [[nodiscard]] bool is_constant() const;

  /// Whether it is the constant 0.
  [[nodiscard]] bool is_zero() const { return is_constant() && (*this)({}) == 0; }

  /// Whether it has t.
  [[nodiscard]] bool depends_on_time() const;

  /// Whether it has x, y or z.
  [[nodiscard]] bool depends_on_place() const;

  /// As it was written.
  [[nodiscard]] const std::string& text() const { return text_; }

  /// As it was given to `parse`.
  [[nodiscard]] const std::string& setting() const { return setting_; }

  /// The compiled form, for the solvers' kernels. Yours use GridExpression.
  [[nodiscard]] const std::vector<detail::Instruction>& program() const { return program_; }

 private:
  friend class Property;

  Expression(std::string_view text, std::string setting, const FormulaNames& names,
             detail::FormulaVariables variables);

  std::vector<detail::Instruction> program_;
  std::vector<Table> tables_;  // whose rows the program points to
  std::string text_;
  std::string setting_;
};

}  // namespace cartwright
