#include <cartwright/solvers/gauss.hpp>

#include "cell_means.hpp"
#include "switches.hpp"

#include <bit>
#include <optional>

namespace cartwright::detail {
namespace {

constexpr int most_subdivisions = 64;
constexpr std::size_t most_switches = 16;

using Line = std::vector<double>;

int axis_of_factor(const Program& factor) {
  return std::min(std::countr_zero(subtrees_of(factor).back().variables), time_variable);
}

/// Along the whole of its axis, so that all ranks decide alike.
Line means_along(const Program& factor, TableCells table, Interval time) {
  table.whole.time = time;
  for (int other = 0; other < 3; ++other) {
    if (other != axis_of_factor(factor)) table.all = table.all.with_range(other, 0, 1);
  }
  Line means(table.all.size());
  write_cell_means(factor, table, table.all, means.data());
  return means;
}

/// The factors' means at one of a rule's moments.
struct Moment {
  double weight;
  std::vector<Line> lines = {};
};

/// The span's ends, and the times between at which a factor jumps or has a kink everywhere.
std::vector<double> cuts_of(const std::vector<Program>& factors, const TableCells& table) {
  std::vector<double> cuts{table.whole.time.low, table.whole.time.high};
  for (const Program& factor : factors) {
    Enclosure formula(factor);
    for (const Interval& at :
         switches_across(formula, cover_of(table.whole), time_variable, most_switches))
      cuts.push_back(at.high);
  }
  std::ranges::sort(cuts);
  return cuts;
}

std::vector<Moment> moments_of(const std::vector<Program>& factors, const TableCells& table,
                               const std::vector<double>& cuts, int parts, int points) {
  std::vector<Moment> moments;
  const double whole = table.whole.time.width();
  for (std::size_t i = 0; i + 1 < cuts.size(); ++i) {
    const double width = (cuts[i + 1] - cuts[i]) / parts;
    for (int part = 0; part < parts; ++part) {
      for (const GaussPoint& point : gauss_rule(points)) {
        const double time = cuts[i] + (part + point.at) * width;
        Moment& moment = moments.emplace_back(Moment{whole > 0 ? point.weight * width / whole : 1});
        for (const Program& factor : factors)
          moment.lines.push_back(means_along(factor, table, {time, time}));
      }
    }
  }
  return moments;
}

Line mean_of(const std::vector<Moment>& moments, std::size_t factor) {
  Line mean(moments.front().lines[factor].size());
  for (const auto& [weight, lines] : moments) {
    for (std::size_t i = 0; i < mean.size(); ++i) mean[i] += weight * lines[factor][i];
  }
  return mean;
}

bool agree(const Line& one, const Line& other, double tolerance) {
  const double size =
      std::abs(std::ranges::max(one, {}, [](double each) { return std::abs(each); }));
  return std::ranges::equal(
      one, other, [&](double a, double b) { return std::abs(a - b) <= tolerance * size; });
}

/// Enough of them that fewer would give each factor the same mean, and that miss no pulse.
std::optional<std::vector<Moment>> moments_for(const std::vector<Program>& factors,
                                               const TableCells& table) {
  const Interval span = table.whole.time;
  if (span.width() == 0) return moments_of(factors, table, {span.low, span.high}, 1, 1);
  const std::vector<double> cuts = cuts_of(factors, table);
  std::vector<Line> integrated;
  integrated.reserve(factors.size());
  for (const Program& factor : factors) integrated.push_back(means_along(factor, table, span));
  for (int parts = 1; parts <= most_subdivisions; parts *= 2) {
    const std::vector<Moment> rough = moments_of(factors, table, cuts, parts, 3);
    std::vector<Moment> fine = moments_of(factors, table, cuts, parts, most_gauss_points);
    bool is_resolved = true;
    for (std::size_t i = 0; is_resolved && i < factors.size(); ++i) {
      const Line mean = mean_of(fine, i);
      is_resolved = agree(mean, mean_of(rough, i), 3e-4) && agree(mean, integrated[i], 1e-2);
    }
    if (is_resolved) return fine;
  }
  return std::nullopt;
}

}  // namespace

bool write_moving_means(const std::vector<Program>& factors, const TableCells& table,
                        const Box& wanted, double* means) {
  const auto moments = factors.empty() ? std::nullopt : moments_for(factors, table);
  if (!moments) return false;
  std::fill_n(means, wanted.size(), 0.0);
  for (const Moment& moment : *moments) {
    std::array<Line, 4> lines{Line(table.all.extent(0), 1), Line(table.all.extent(1), 1),
                              Line(table.all.extent(2), 1), Line{moment.weight}};
    for (std::size_t i = 0; i < factors.size(); ++i) {
      Line& line = lines[axis_of_factor(factors[i])];
      std::ranges::transform(line, moment.lines[i], line.begin(), std::multiplies{});
    }
    for (std::int64_t row = 0; row < wanted.size(); row += wanted.extent(0)) {
      const Cell first = wanted.cell(row);
      const double across = lines[time_variable][0] * lines[2][first.z] * lines[1][first.y];
      for (int i = 0; across != 0 && i < wanted.extent(0); ++i)
        means[row + i] += across * lines[0][first.x + i];
    }
  }
  return true;
}

}  // namespace cartwright::detail
