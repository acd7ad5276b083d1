#include <cartwright/solvers/expression.hpp>
#include <cartwright/solvers/time_steps.hpp>

#include "support/errors.hpp"

#include <cmath>
#include <numbers>

namespace cartwright::testing {
namespace {

constexpr double x = 0.3;
constexpr double y = -1.7;
constexpr double z = 2.5;
constexpr double t = 4;

double value_of(const std::string& text) { return Expression::parse(text)({x, y, z}, t); }

TEST(Expression, AgreesWithTheCompiler) {
  const std::vector<std::pair<std::string, double>> cases{
      {"1 + 2*x - y/z", 1 + 2 * x - y / z},
      {"x - y - z", x - y - z},
      {"x / y / z", x / y / z},
      {"-x^2", -(x * x)},
      {"2^3^2", 512},
      {"2**-t", 0.0625},
      {"z*-y", z * -y},
      {"1E-3*X", 1e-3 * x},
      {".5e1 + 1.", 6},
      {" 100 * SIN( Pi*t/40 )\r\n", 100 * std::sin(std::numbers::pi * t / 40)},
      {"cos(x) + tan(y)", std::cos(x) + std::tan(y)},
      {"asin(x) - acos(x) * atan(y)", std::asin(x) - std::acos(x) * std::atan(y)},
      {"sinh(x) - cosh(y) * tanh(z)", std::sinh(x) - std::cosh(y) * std::tanh(z)},
      {"exp(x) + log(z) * log10(t) - ln(x)",
       std::exp(x) + std::log(z) * std::log10(t) - std::log(x)},
      {"sqrt(t) + abs(y) * sign(y)", 2 + y},
      {"floor(y) + 10*ceil(y)", -12},
      {"mod(y, 1)", y + 2},
      {"min(x, y) - max(z, t)", y - t},
      {"atan2(y, x) + pow(z, x)", std::atan2(y, x) + std::pow(z, x)},
      {"erf(x) - erfc(y)", std::erf(x) - std::erfc(y)},
      {"(x < 1) + 2*(t <= 4) + 4*(y > 0) + 8*(z >= 3) + 16*(t == 4) + 32*(t != 4)", 19},
      {"x > 0 or y > 0 and z < 0", 1},
      {"(x > 0 || y > 0) && z < 0", 0},
      {"not x > 1 and !(y > 0)", 1},
      {"if(y > 0, sqrt(y), 7)", 7},
      {"y > 0 and sqrt(y) > 1", 0},
      {"\u22121e\u22123 \u2013 x", -1e-3 - x},
      {"2\u00D710⁻³ + y² ÷ π", 2e-3 + y * y / std::numbers::pi},
      {"“x ≤ 1 and\u00A0z ≠ 2”", 1}};
  for (const auto& [text, expected] : cases) {
    EXPECT_DOUBLE_EQ(value_of(text), expected) << text;
  }
}

TEST(Expression, KeepsNaNInSight) {
  for (const char* text :
       {"sqrt(y) > 1", "min(sqrt(y), 1)", "max(1, sqrt(y))", "if(sqrt(y), 1, 2)"}) {
    EXPECT_TRUE(std::isnan(value_of(text))) << text;
  }
}

TEST(Expression, KnowsWhatItDependsOn) {
  EXPECT_TRUE(Expression::parse("2*sin(pi/2) - 2").is_zero());
  EXPECT_FALSE(Expression::parse("x").is_constant());
  EXPECT_FALSE(Expression::parse("tan(x)").depends_on_time());
  EXPECT_TRUE(Expression::parse("x*t").depends_on_time());
}

TEST(Expression, SaysWhatIsWrongAndWhere) {
  std::string deep_stack = "x";
  for (int i = 0; i < 40; ++i) deep_stack.insert(0, "x+(").append(")");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "expected a number"},
      {"2 +", "at its end"},
      {"2x", "at character 2: expected an operator"},
      {"sin(x", "expected ')'"},
      {"sine(x)", "did you mean 'sin'"},
      {"w", "the names are x y z t pi"},
      {"atan2(x)", "takes 2 arguments"},
      {"0,5*x", "decimals with a point"},
      {"sin(0,5)", "decimals with a point"},
      {"0 < x < 1", "with 'and'"},
      {"2*T", "temperature"},
      {"1/0", "not a finite number"},
      {"1e999", "finite"},
      {std::string(5000, '(') + "x", "too deeply"},
      {std::string(5000, '-') + "x", "too deeply"},
      {deep_stack, "too deeply"},
      {std::string(20000, '1'), "10000 characters"}};
  for (const auto& each : cases) {
    EXPECT_THAT([&] { Expression::parse(each.first); }, is_refused(each.second));
  }
}

TEST(TimeSteps, HitTheEndExactly) {
  const TimeSteps uneven(0.4, 1.0);
  EXPECT_EQ(uneven.count(), 3);
  EXPECT_EQ(uneven.time(3), 1.0);
  EXPECT_NEAR(uneven.size_after(2), 0.2, 1e-15);
  for (int tenths = 1; tenths < 1000; ++tenths)
    EXPECT_EQ(TimeSteps(0.1, tenths / 10.0).count(), tenths);
  EXPECT_EQ(TimeSteps::dividing(1, 0.3).size(), 0.25);
  EXPECT_THROW(TimeSteps(1e-20, 1.0), InputError);
}

}  // namespace
}  // namespace cartwright::testing
