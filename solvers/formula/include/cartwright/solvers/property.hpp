#pragma once

#include <cartwright/solvers/expression.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace cartwright {

/// What a material has at each temperature: a number, or a formula in T such as "54 - 0.033*T".
class Property {
 public:
  /// The same at all temperatures.
  Property(double constant = 0) : formula_(constant) {}

  /// As `Expression::parse`, but T is the only variable.
  static Property parse(std::string_view text, std::string setting = {},
                        const FormulaNames& names = {});

  /// The value at a temperature, on the host.
  [[nodiscard]] double operator()(double temperature) const { return formula_({}, temperature); }

  /// Whether it has no T.
  [[nodiscard]] bool is_constant() const { return formula_.is_constant(); }

  /// Holds every value at these temperatures that is a number, and may hold more.
  [[nodiscard]] Interval range(Interval temperatures) const {
    return formula_.range({{}, {}, temperatures});
  }

  /// The first `most` of the `temperatures`, whose ends must be finite, at which it jumps or has a
  /// kink, as at the rows of a table. Each is the first with the new value.
  [[nodiscard]] std::vector<double> switches(Interval temperatures, std::size_t most) const;

  /// As it was written.
  [[nodiscard]] const std::string& text() const { return formula_.text(); }

  /// As it was given to `parse`.
  [[nodiscard]] const std::string& setting() const { return formula_.setting(); }

 private:
  Expression formula_;  // with the temperature in the place of the time
};

}  // namespace cartwright
