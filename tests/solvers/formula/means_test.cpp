// Ranges, means and switches of formulas, against sampling and closed forms.

#include <cartwright/solvers/expression.hpp>

#include "solvers/formula.hpp"
#include "support/random.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

namespace cartwright::testing {
namespace {

using std::numbers::pi;

const Scope unit_cube{{0, 0, 0}, {1, 1, 1}, {0, 1}};

double mean_of(const std::string& text, const Scope& scope = unit_cube) {
  return Expression::parse(text).mean(scope);
}

std::string random_formula(Random& random, int depth) {
  if (depth == 0) return random.one_of({"x", "y", "z", "t", "2", "0.3", "(-1.5)", "3", "0"});
  const auto part = [&] { return random_formula(random, random.between(0, depth - 1)); };
  const int kind = random.between(0, 9);
  const std::string a = part();
  if (kind < 4) {
    return fmt::format("({}({}))",
                       random.one_of({"-",    "not",  "sin",   "cos",  "tan",  "asin", "acos",
                                      "atan", "sinh", "cosh",  "tanh", "exp",  "log",  "log10",
                                      "sqrt", "abs",  "floor", "ceil", "sign", "erf",  "erfc"}),
                       a);
  }
  const std::string b = part();
  if (kind == 4) return fmt::format("if({}, {}, {})", a, b, part());
  if (kind == 5)
    return fmt::format("{}({}, {})", random.one_of({"min", "max", "mod", "atan2"}), a, b);
  return fmt::format(
      "({} {} {})", a,
      random.one_of({"+", "-", "*", "/", "^", "<", "<=", ">", ">=", "==", "!=", "and", "or"}), b);
}

TEST(Range, HoldsEveryValueOfRandomFormulas) {
  Random random(15);
  int narrow = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    const std::string text = random_formula(random, 4) + " + 0*x";
    const Expression formula = Expression::parse(text);
    Scope scope;
    const auto draw = [&](double& low, double& high) {
      low = random.uniform(-3, 3);
      high = low + random.one_of({0.0, 0.01, 1.0, 5.0});
    };
    for (int axis = 0; axis < 3; ++axis) draw(scope.min[axis], scope.max[axis]);
    draw(scope.time.low, scope.time.high);
    const Interval range = formula.range(scope);
    narrow += range.width() < 10 ? 1 : 0;
    for (int sample = 0; sample < 30; ++sample) {
      Point point;
      for (int axis = 0; axis < 3; ++axis)
        point[axis] = random.uniform(scope.min[axis], scope.max[axis]);
      const double value = formula(point, random.uniform(scope.time.low, scope.time.high));
      const double rounding = 1e-12 * (1 + std::abs(value));
      ASSERT_FALSE(value < range.low - rounding || value > range.high + rounding) << text;
    }
  }
  EXPECT_GT(narrow, 2000);
}

TEST(Mean, OfPulsesAndBoxesIsExact) {
  Random random(16);
  for (int trial = 0; trial < 50; ++trial) {
    const double width = std::pow(10, random.uniform(-6, -1));
    const double at = random.uniform(0.1, 0.9);
    const auto ratio = [&](const char* pattern, double exact) {
      return formula(pattern, at, width).mean(unit_cube) / exact;
    };
    EXPECT_NEAR(ratio("t > {0} and t < {0} + {1}", width), 1, 1e-9);
    EXPECT_NEAR(ratio("if(abs(x - {0}) > {1}, 0, 3)", 6 * width), 1, 1e-9);
    EXPECT_NEAR(ratio("mod(7*t + {0}, 1) < {1}", width), 1, 1e-8);
    EXPECT_NEAR(ratio("max(0, 1 - abs(y - {0})/{1})", width), 1, 1e-9);
    EXPECT_NEAR(ratio("exp(-((t - {0})/({1}/9))^2)", std::sqrt(pi) * width / 9), 1, 1e-7);
    EXPECT_NEAR(ratio("1/(1 + ((z - {0})/{1})^2)",
                      width * (std::atan(at / width) + std::atan((1 - at) / width))),
                1, 1e-7);
    EXPECT_NEAR(ratio("not(abs(x - {0}) > {1} or abs(y - {0}) > {1} or abs(t - 0.5) > {1})",
                      std::pow(2 * width, 3)),
                1, 1e-8);
    EXPECT_NEAR(ratio("max(abs(x - {0}), abs(y - 0.4)) < {1}", 4 * width * width), 1, 5e-3);
  }
}

TEST(Mean, OfRoundAndSlantedShapesIsWithinAFewThousandths) {
  Random random(17);
  for (int trial = 0; trial < 4; ++trial) {
    const double r = std::pow(10, random.uniform(-2.5, -1.2));
    const Point c{random.uniform(0.3, 0.7), random.uniform(0.3, 0.7), random.uniform(0.3, 0.7)};
    const auto expect = [&](const char* pattern, double exact) {
      const Expression shape = formula(pattern, c.x, c.y, c.z, r);
      EXPECT_NEAR(shape.mean(unit_cube) / exact, 1, 3e-3) << shape.text();
    };
    expect("(x - {0})^2 + (y - {1})^2 < {3}^2", pi * r * r);
    expect("sqrt((x - {0})^2 + (y - {1})^2 + (z - {2})^2) < {3}", 4 * pi / 3 * r * r * r);
    expect("(x - {0})*(x - {0}) + (y - {1} - 0.2*t)^2 < {3}^2", pi * r * r);
    expect("abs(x - {0}) + abs(y - {1}) < {3}", 2 * r * r);
    expect("abs(x - {0} + y - {1}) < {3} and abs(x - {0} - y + {1}) < {3}", 2 * r * r);
    expect("abs(x - {0} - 0.2*t + 0.01*y) < {3}", 2 * r);
    expect("abs(sqrt((x - {0})^2 + (y - {1})^2) - 0.2) < {3}", 0.8 * pi * r);
    expect("sqrt(max(0, {3}^2 - (x - {0})^2 - (y - {1})^2))", 2 * pi / 3 * r * r * r);
    expect("exp(-sqrt((x - {0})^2 + (y - {1})^2)/({3}/3))", 2 * pi * r * r / 9);
    expect("exp(-((x - {0} + y - {1})^2 + (x - {0} - y + {1})^2 + 2*(z - {2})^2)/(2*{3}^2))",
           std::pow(pi, 1.5) * r * r * r);
    expect("exp(-((x - {0} - 0.1*t)^2 + (y - {1})^2 + (z - {2})^2)/{3}^2)",
           std::pow(pi, 1.5) * r * r * r);
  }
}

TEST(Mean, OfPowersIsExact) {
  for (const double power : {0.5, 2.0, 3.0, 4.0, 5.0, 6.0, 7.5, 20.0}) {
    EXPECT_NEAR(formula("t^{}", power).mean(unit_cube) * (power + 1), 1, 1e-8) << power;
    EXPECT_NEAR(formula("(x*t)^{}", power).mean(unit_cube) * std::pow(power + 1, 2), 1, 3e-3)
        << power;
  }
  EXPECT_NEAR(mean_of("(t - 0.3)^3"), (std::pow(0.7, 4) - std::pow(0.3, 4)) / 4, 1e-14);
  EXPECT_NEAR(mean_of("sin(pi*t)^4"), 0.375, 1e-8);
}

TEST(Mean, OfRandomBoundedFormulasIsThatOfManySamples) {
  Random random(18);
  int compared = 0;
  for (int trial = 0; trial < 1500; ++trial) {
    const Expression formula = Expression::parse(random_formula(random, 4) + " + 0*x");
    const Point point{random.uniform(-2, 2), random.uniform(-2, 2), random.uniform(-2, 2)};
    const Scope scope{point, point, {0, random.uniform(0.1, 3)}};
    const Interval range = formula.range(scope);
    if (!formula.depends_on_time() || !(range.width() < 100)) continue;
    constexpr int samples = 5000;
    double sum = 0;
    double way = 0;
    double last = formula(point, 0);
    for (int i = 0; i < samples; ++i) {
      const double value = formula(point, (i + 0.5) / samples * scope.time.high);
      sum += value;
      way += std::abs(value - std::exchange(last, value));
    }
    // Left out are those that are no number somewhere, swing without end, or only seem to change.
    if (!(way > 0 && way < 4 * range.width() && std::isfinite(formula(point, scope.time.high))))
      continue;
    ++compared;
    EXPECT_NEAR(formula.mean(scope), sum / samples, 2e-3 * range.width() + 1e-9) << formula.text();
  }
  EXPECT_GT(compared, 100);
}

TEST(Mean, SurvivesPolesGuardsAndFormulasThatOnlyTouchAThreshold) {
  EXPECT_NEAR(mean_of("1/sqrt(t)"), 2, 1e-6);
  EXPECT_NEAR(mean_of("log(x)"), -1, 1e-9);
  EXPECT_NEAR(mean_of("sin(x - 0.5)/(x - 0.5)"), 0.986214836086, 1e-9);
  EXPECT_NEAR(mean_of("1/sqrt(x^2 + y^2)"), 2 * std::asinh(1), 1e-4);
  EXPECT_NEAR(mean_of("if(x > 0.5 and y > 0.5, sqrt(x - 0.5)*sqrt(y - 0.5), 0)"), 1.0 / 18, 1e-9);
  EXPECT_NEAR(mean_of("sin(2*pi*5000*t)^2"), 0.5, 1e-9);
  EXPECT_NEAR(mean_of("exp(800*x - 800*t - 800)"), 1.0 / 800 / 800, 1e-9);
  EXPECT_EQ(mean_of("t*(1 - t) > 0.25"), 0);
  EXPECT_NEAR(mean_of("x + y >= y + x"), 1, 1e-12);
  EXPECT_EQ(mean_of("1/x"), HUGE_VAL);
  EXPECT_EQ(mean_of("1/(x - x)"), HUGE_VAL);
  EXPECT_EQ(mean_of("1/(x^2 + y^2)"), HUGE_VAL);
  EXPECT_TRUE(std::isnan(mean_of("sqrt(x - 0.01)")));
}

TEST(SwitchTimes, AreThoseThatHoldEverywhere) {
  const auto times = [](const char* text, std::size_t most) {
    return Expression::parse(text).switch_times(unit_cube, most);
  };
  const auto are = [](const std::vector<double>& expected) {
    return ::testing::Pointwise(::testing::DoubleNear(1e-15), expected);
  };
  EXPECT_THAT(times("x*(mod(t - 0.1, 0.5) < 0.01)", 9), are({0.1, 0.11, 0.6, 0.61}));
  EXPECT_THAT(times("x*(mod(t - 0.1, 0.5) < 0.01)", 3), are({0.1, 0.11, 0.6}));
  EXPECT_THAT(times("min(t, 0.25) + (x < t) + sin(99*t)", 9), are({0.25}));
  EXPECT_THAT(times("(x > 2)*(t < 0.5)", 9), are({}));
}

TEST(Settled, MeansThatNoChangeIsToCome) {
  const auto is_settled = [](const char* text, double from) {
    return Expression::parse(text).is_settled({{}, {1, 0, 0}, {0, 100}}, from, 1e-6);
  };
  EXPECT_TRUE(is_settled("x", 0));
  EXPECT_FALSE(is_settled("x*(t > 60)", 59));
  EXPECT_TRUE(is_settled("x*(t > 60)", 61));
  EXPECT_FALSE(is_settled("300 + x*(1 - exp(-t))", 13));
  EXPECT_TRUE(is_settled("300 + x*(1 - exp(-t))", 14));
  EXPECT_TRUE(is_settled("if(t < 5, sin(x - t), x)", 5));
  EXPECT_FALSE(is_settled("sin(x - t)", 99));
  EXPECT_FALSE(is_settled("t*(t < 1) + (t >= 1) + 1e-5*(t > 60)", 59));
}

}  // namespace
}  // namespace cartwright::testing
