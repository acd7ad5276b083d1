#pragma once

#include <cartwright/grid/box.hpp>
#include <cartwright/solvers/detail/operations.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace cartwright {

/// A formula in x, y, z and t, such as "100*sin(pi*t/40)". GridExpression brings it to kernels.
class Expression {
 public:
  Expression(double constant = 0);

  /// `setting` names the formula in the InputErrors that it causes, here and in a solver.
  static Expression parse(std::string_view text, std::string setting = {});

  [[nodiscard]] double operator()(Point point, double time = 0) const;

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
