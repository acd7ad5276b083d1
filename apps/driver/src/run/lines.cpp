#include "run/lines.hpp"

#include <cartwright/error.hpp>
#include <cartwright/solvers/space.hpp>

#include "run/history.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cartwright::driver {
namespace {

std::string first_heading(const std::string& name) { return "distance_along_" + name; }

}  // namespace

bool begins_a_line_file(std::string_view text, const std::string& name) {
  return text.starts_with(first_heading(name) + ",x");
}

LineValues::LineValues(const Simulation& simulation, Line probed, int axes)
    : line(std::move(probed)), dimension(axes) {
  const std::vector<Measurements> all = simulation.probe_at(line.points);
  if (all.size() != line.points.size() ||
      std::ranges::count(all, all.front().size(), &Measurements::size) != std::ssize(all))
    throw Error("the program's probe_at must give the same quantities for each of the points");
  quantities = all.front();
  for (Measurement& each : quantities) each.group = each.name = "";
  for (const Measurements& here : all) {
    std::ranges::transform(here, std::back_inserter(values.emplace_back()), &Measurement::value);
  }
}

double LineValues::distance(std::size_t point) const {
  return length(line.points[point] - line.points.front());
}

// Places lose the last digit, so that they read 0.3 and not 0.30000000000000004.
std::string LineValues::csv() const {
  std::string text = first_heading(line.name);
  for (int axis = 0; axis < dimension; ++axis) text += fmt::format(",{}", "xyz"[axis]);
  for (const Measurement& each : quantities) text += ',' + csv_text(each.label());
  for (std::size_t i = 0; i < values.size(); ++i) {
    text += fmt::format("\n{:.15g}", distance(i));
    for (int axis = 0; axis < dimension; ++axis)
      text += fmt::format(",{:.15g}", line.points[i][axis]);
    for (const double value : values[i])
      text += std::isfinite(value) ? fmt::format(",{}", value) : ",";
  }
  return text + '\n';
}

}  // namespace cartwright::driver
