#include "map/outcome.hpp"

#include <fmt/format.h>

#include <array>

namespace cartwright::app {
namespace {

template <class Cell>
std::string columns(const Machine& machine, std::string_view name,
                    const std::array<Cell, 4>& cells) {
  std::string row = fmt::format("{:<12} {:>15} {:>13}", name, cells[0], cells[1]);
  if (machine.sites() > 1) row += fmt::format(" {:>15}", cells[2]);
  if (machine.sites() > 1 || !machine.torus().empty()) row += fmt::format(" {:>13}", cells[3]);
  return row;
}

}  // namespace

std::string table_head(const Machine& machine) {
  return columns(machine, "method", std::array{"J_sum", "J_max", "J_site", "J_link"});
}

std::string table_row(const Machine& machine, std::string_view name, const PlacementCost& cost) {
  return columns(machine, name, std::array{cost.j_sum, cost.j_max, cost.j_site, cost.j_link});
}

}  // namespace cartwright::app
