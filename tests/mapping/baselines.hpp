#pragma once

#include <cartwright/mapping/placement.hpp>
#include <cartwright/text.hpp>

#include <fstream>
#include <map>
#include <stdexcept>

namespace cartwright::testing {

/// One row of baselines.csv.
struct Baseline {
  std::string label;
  ProcessGraph graph;
  Machine machine;
  std::map<std::string, PlacementCost> costs;  ///< by method, for those that apply
};

inline Stencil baseline_stencil(std::string_view name, int dimension) {
  if (name == "nn") return von_neumann(dimension);
  if (name == "box") return moore(dimension);
  if (name == "component") return {{1, 0}, {-1, 0}};
  if (name == "diagonal") return {{1, 1}, {1, -1}, {-1, 1}, {-1, -1}};
  if (name != "hops") throw std::invalid_argument("unknown stencil " + std::string(name));
  std::vector<Offset> offsets = von_neumann(dimension).offsets();
  for (const int hop : {-3, -2, 2, 3}) offsets.emplace_back(dimension, 0).front() = hop;
  return Stencil(offsets);
}

inline std::vector<Baseline> read_baselines(const std::string& path) {
  constexpr std::size_t first_cost = 4;  // after dims, periodic, stencil and nodes
  const auto number = [](std::string_view text) { return parse_integer(text).value(); };
  std::ifstream file(path);
  std::string header;
  if (!std::getline(file, header)) throw std::runtime_error("cannot read " + path);
  const auto columns = split(header, ',');

  std::vector<Baseline> rows;
  for (std::string line; std::getline(file, line);) {
    const auto cells = split(line, ',');
    std::vector<int> dims;
    for (const auto extent : split(cells.at(0), 'x')) {
      dims.push_back(static_cast<int>(number(extent)));
    }
    const CartesianNaming naming(dims, std::vector<bool>(dims.size(), cells.at(1) == "all"));
    Baseline row{line,
                 ProcessGraph(naming, baseline_stencil(cells.at(2), naming.dimension())),
                 Machine::parse(cells.at(3)),
                 {}};
    for (std::size_t i = first_cost; i < columns.size(); i += 2) {
      if (cells.at(i).empty()) continue;
      const std::string method(columns[i].substr(0, columns[i].rfind('_')));
      row.costs[method] = {number(cells[i]), number(cells.at(i + 1))};
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace cartwright::testing
