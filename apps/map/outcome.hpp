#pragma once

#include "map/request.hpp"

#include <chrono>

namespace cartwright::app {

/// A placement, with what can be shown of it.
struct Outcome {
  Placement placement;
  double seconds;
  std::optional<ProcessGraph> grid;  ///< given, or found in a record
  std::optional<std::int64_t> lower_bound;
  std::optional<FewerRanks> advice;
  std::vector<GraphEdge> recorded;
  std::optional<Balance> balance = {};  ///< of a grid of cells
};

// For a request with a grid.
Outcome place_grid(const MapRequest& request);
void print_methods(const MapRequest& request, const Outcome& outcome);
std::string draw_grid(const MapRequest& request, const Outcome& outcome);

// For a request with a record.
Outcome place_record(const MapRequest& request);
void print_saving(const MapRequest& request, const Outcome& outcome);
std::string draw_record(const MapRequest& request, const Outcome& outcome);

/// The columns of a table: the name, J_sum, J_max, and those that the machine's network adds.
std::string table_head(const Machine& machine);
std::string table_row(const Machine& machine, std::string_view name, const PlacementCost& cost);

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace cartwright::app
