// Tables and parameters in formulas, against sums over the rows.

#include <cartwright/solvers/property.hpp>

#include "support/errors.hpp"
#include "support/random.hpp"

#include <fmt/format.h>

namespace cartwright::testing {
namespace {

using Rows = std::vector<TableRow>;
using Between = Table::Interpolation;

FormulaNames with_table(const Rows& rows, Between between = Between::linear) {
  FormulaNames names;
  names.add("f", Table(rows, between));
  return names;
}

Scope during(double from, double to) { return {{0, 0, 0}, {1, 1, 1}, {from, to}}; }

Rows random_rows(Random& random, int count) {
  Rows rows{{random.uniform(-1, 1), random.uniform(-5, 5)}};
  while (std::ssize(rows) < count)
    rows.push_back({rows.back().argument + random.uniform(0.01, 2) / count, random.uniform(-5, 5)});
  return rows;
}

/// 100,001 rows from 0 to 10.
template <class Value>
Rows dense_rows(const Value& value) {
  Rows rows(100'001);
  for (int i = 0; i < std::ssize(rows); ++i) rows[i] = {1e-4 * i, value(1e-4 * i)};
  return rows;
}

double by_search(const Rows& rows, Between between, double at) {
  if (at < rows.front().argument) return rows.front().value;
  for (std::size_t i = 0; i + 1 < rows.size(); ++i) {
    const auto [from, to] = std::pair(rows[i], rows[i + 1]);
    if (at >= to.argument) continue;
    if (between == Between::step) return from.value;
    return (from.value * (to.argument - at) + to.value * (at - from.argument)) /
           (to.argument - from.argument);
  }
  return rows.back().value;
}

/// By Gauss's two points between the rows, which is exact up to cubes.
template <class Value>
double mean_by_rows(const Rows& rows, Interval span, const Value& value) {
  std::vector<double> cuts{span.low};
  for (const TableRow& row : rows) {
    if (row.argument > span.low && row.argument < span.high) cuts.push_back(row.argument);
  }
  cuts.push_back(span.high);
  double sum = 0;
  for (std::size_t i = 0; i + 1 < cuts.size(); ++i) {
    for (const double side : {-1, 1})
      sum += (cuts[i + 1] - cuts[i]) / 2 *
             value(std::lerp(cuts[i], cuts[i + 1], 0.5 + side / std::sqrt(12)));
  }
  return sum / span.width();
}

TEST(Tables, RandomOnesHaveTheValuesRangesAndMeansOfTheirRows) {
  Random random(19);
  for (int trial = 0; trial < 300; ++trial) {
    const Rows rows = random_rows(random, random.one_of({1, 2, 7, 8, 9, 65, 200}));
    const Between between = random.one_of({Between::linear, Between::step});
    const FormulaNames names = with_table(rows, between);
    const auto f = [&](double at) { return by_search(rows, between, at); };
    const Expression plain = Expression::parse("f(t)", "", names);
    const double from = random.uniform(-1.5, 1.5);
    const Scope scope = during(from, from + random.uniform(0.001, 2));

    Interval seen = no_values;
    std::vector<double> times{scope.time.low, scope.time.high};
    for (const TableRow& row : rows)
      times.push_back(std::clamp(row.argument, from, scope.time.high));
    for (const double time : times) {
      ASSERT_NEAR(plain({}, time), f(time), 1e-12) << trial;
      seen = hull(seen, {f(time), f(time)});
    }
    EXPECT_NEAR(plain.range(scope).low, seen.low, 1e-12) << trial;
    EXPECT_NEAR(plain.range(scope).high, seen.high, 1e-12) << trial;
    EXPECT_NEAR(plain.mean(scope), mean_by_rows(rows, scope.time, f), 1e-11) << trial;
    EXPECT_NEAR(Expression::parse("3 - x*f(1 - 2*t)", "", names).mean(scope),
                3 - mean_by_rows(rows, {1 - 2 * scope.time.high, 1 - 2 * from}, f) / 2, 1e-11)
        << trial;
    EXPECT_NEAR(Expression::parse("t*f(t)^2", "", names).mean(scope),
                mean_by_rows(rows, scope.time, [&](double at) { return at * f(at) * f(at); }), 1e-9)
        << trial;
  }
}

TEST(Tables, AWaveThatTravelsKeepsItsIntegral) {
  const FormulaNames names = with_table({{0, 0}, {0.01, 100}, {0.02, 0}});
  EXPECT_NEAR(Expression::parse("f(x - t)", "", names).mean(during(0.1, 0.7)), 1, 1e-4);
}

TEST(Tables, JumpsAndCornersAreSwitches) {
  const Rows rows{{0, 65}, {1, 0}, {2, 0}, {3, 0}, {4, 10}};
  const auto switches = [&](const char* text, Between between) {
    return Expression::parse(text, "", with_table(rows, between)).switch_times(during(0.5, 9), 9);
  };
  EXPECT_THAT(switches("x*f(t)", Between::step), ElementsAre(1, 4));
  EXPECT_THAT(switches("f(t/2)", Between::step), ElementsAre(2, 8));
  EXPECT_THAT(switches("f(t)", Between::linear), ElementsAre(1, 3, 4));
}

TEST(Tables, OfADenseOneOnlyWhatStandsOutIsASwitch) {
  Random random(3);
  for (const double noise : {0.0, 0.1}) {
    Rows rows =
        dense_rows([&](double at) { return 2 + std::sin(at) + random.uniform(-noise, noise); });
    rows[50'000].value += 5;
    const FormulaNames names = with_table(rows);
    EXPECT_THAT(Expression::parse("f(t)", "", names).switch_times(during(0.5, 9), 99),
                ElementsAre(rows[49'999].argument, rows[50'000].argument, rows[50'001].argument));
    const Table table(rows);
    const Scope scope = during(4.5, 5.5);
    EXPECT_NEAR(Expression::parse("f(t)", "", names).mean(scope),
                mean_by_rows(rows, scope.time, table), 1e-12);
    EXPECT_NEAR(Expression::parse("t*f(t)", "", names).mean(scope),
                mean_by_rows(rows, scope.time, [&](double at) { return at * table(at); }),
                noise == 0 ? 1e-8 : 1e-4);
  }
}

TEST(Tables, AFormulaOutlivesItsNames) {
  const Expression first = Expression::parse("f(x)", "", with_table({{0, 0}, {1, 4}}));
  const Expression product = first.times(Expression::parse("f(t)", "", with_table({{0, 3}})));
  EXPECT_EQ(product({0.5, 0, 0}, 7), 6);
}

TEST(Tables, RowsMustRise) {
  const auto refusal = [](const Rows& rows) { return refusal_of([&] { Table{rows}; }); };
  EXPECT_THAT(refusal({{0, 1}, {2, 1}, {1, 1}}).what(), HasSubstr("1 follows 2"));
  EXPECT_EQ(refusal({{0, 1}, {2, 1}, {1, 1}}).setting(), "rows[2]");
  EXPECT_THAT(refusal({{0, 1}, {0, 2}}).what(), HasSubstr("has 0 twice"));
  EXPECT_THAT(refusal({{0, NAN}}).what(), HasSubstr("nan does not"));
  EXPECT_THAT(refusal({}).what(), HasSubstr("needs a row"));
}

std::vector<double> numbers_in(const std::string& text) {
  std::vector<double> numbers;
  for (const TableRow& row : parse_table_rows(text, "trace.csv"))
    numbers.insert(numbers.end(), {row.argument, row.value});
  return numbers;
}

TEST(TableText, SpreadsheetsSaveTheSameRowsInManyWays) {
  for (const char* text : {
           "0,-1.5\n0.25,2000\n",
           "time (s),power (W)\r\n0,-1.5\r\n0.25,2e3\r\n,\r\n,\r\n",
           "Run 7 of 2024,\n\nt,P\ns,W\n0,-1.50\n0.25,2000\n\n",
           "Zeit;Leistung\n0;-1,5\n0,25;2,00E+03\n;\n",
           "sep=;\n0;-1.5\n0.25;+2000",
           "\"t\",\"P\"\n\"0\",\"-1,5\"\n\"0,25\",\"2000\"\n",
           "0\t−1,5\n0,25\t2000\n",
           "# logged by hand\n  0     -1.5\n  0.25  2000\n",
           ",t,P,\n,0,-1.5,\n,0.25,2000,\n",
       })
    EXPECT_THAT(numbers_in(text), ElementsAre(0, -1.5, 0.25, 2000)) << text;
}

TEST(TableText, WhatIsWrongOrAmbiguousIsRefusedWithItsLine) {
  for (const auto& [text, part] : std::vector<std::pair<std::string, std::string>>{
           {"t,P\n0,1\n2,1\n1,1\n", "trace.csv:4: the table is not sorted"},
           {"0,1\n1\n2,3\n", "trace.csv:2: a row has two numbers"},
           {"0,1\n1,,3\n", "trace.csv:2: a row has two numbers"},
           {"0,5,1,5\n", "write decimals with a point"},
           {"0,1\n1,2 W\n", "trace.csv:2: '2 W' is not a finite number"},
           {"0,1\n1,nan\n", "trace.csv:2: 'nan'"},
           {"0,1\nTotal,7\n", "trace.csv:2: 'Total'"},
           {"O,65\n1,0\n", "trace.csv:1: 'O,65' is neither"},
           {"0;1.500\n1;2.000\n", "decimals or thousands"},
           {"0,\"1,500\"\n", "decimals or thousands"},
           {"0,5;1.500\n", "differ in their decimal mark"},
           {"1\n2\n", "trace.csv:1: expected two columns"},
           {"\n;\n", "the table is empty"},
       })
    EXPECT_THAT([input = text] { numbers_in(input); }, is_refused(part)) << text;
}

TEST(FormulaNames, ParametersAreConstantsInAnyLetterCase) {
  FormulaNames names = with_table({{0, 0}, {10, 5}});
  names.add("Fin_2", 4.0);
  names.add("e1", 3.0);
  const Expression formula = Expression::parse("f(fin_2) + 1e1*E1", "", names);
  EXPECT_TRUE(formula.is_constant());
  EXPECT_EQ(formula({}), 32);
  EXPECT_THAT(FormulaNames::words_in("f(Fin_2) + 1.e1*π"), ElementsAre("f", "Fin_2", "pi"));
  EXPECT_THAT([&] { Expression::parse("fin2", "", names); }, is_refused("did you mean 'Fin_2'"));
  EXPECT_THAT([&] { Expression::parse("2*f", "", names); }, is_refused("call it, as in f(t)"));
  EXPECT_THAT([&] { Expression::parse("e1(t)", "", names); }, is_refused("not a table"));
  EXPECT_THAT([&] { names.add("FIN_2", 1.0); }, is_refused("is taken"));
  for (const char* name : {"x", "T", "t", "PI", "min", "and", "2a", "a b", ""})
    EXPECT_THAT([&] { names.add(name, 1.0); }, is_refused(fmt::format("'{}'", name)));
}

TEST(Property, DependsOnTheTemperatureAlone) {
  const FormulaNames names = with_table({{20, 54}, {800, 28}, {1200, 28}});
  const Property steel = Property::parse("2*f(T)", "", names);
  EXPECT_EQ(steel(410), 82);
  EXPECT_EQ(steel.range({0, 410}), (Interval{82, 108}));
  EXPECT_THAT(steel.switches({0, 2000}, 9), ElementsAre(::testing::DoubleNear(20, 1e-12), 800));
  EXPECT_TRUE(Property::parse("f(20)", "", names).is_constant());
  EXPECT_THAT([] { Property::parse("1 + t"); }, is_refused("a capital T"));
  EXPECT_THAT([] { Property::parse("1 + x"); }, is_refused("not on the place"));
}

}  // namespace
}  // namespace cartwright::testing
