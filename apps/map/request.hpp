#pragma once

#include <cartwright/mapping/balance.hpp>
#include <cartwright/mapping/launcher.hpp>

#include <optional>
#include <string>
#include <vector>

namespace cartwright::app {

/// A grid and a stencil, as the command line gives them.
struct GridRequest {
  std::vector<int> dims;   ///< may be empty if there are cells
  std::vector<int> cells;  ///< empty if edges count 1 each
  std::vector<bool> periodic;
  Stencil stencil;
  int bytes_per_cell;
  std::string method;  ///< empty for a table of all
  WorkSums work;       ///< empty if all cells are alike
  Halos halos;
};

/// What the command line of cartwright-map asks for.
struct MapRequest {
  std::optional<GridRequest> grid;
  std::string traffic;  ///< the record, if there is no grid
  Machine machine;
  Objective objective;
  bool json;
  std::optional<Launcher> launcher;
  std::vector<std::string> hosts;
  int cores_per_rank;
  std::string picture;
};

/// Nothing if the user only asked for help or the version.
std::optional<MapRequest> parse_request(int argc, char** argv);

}  // namespace cartwright::app
