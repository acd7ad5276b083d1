#pragma once

// The parts of a case that all simulation programs share.

#include <cartwright/error.hpp>
#include <cartwright/grid/grid.hpp>

#include "common/case_node.hpp"

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace cartwright::app {

/// From `domain` and `parallel`, with the nearest neighbors as its stencil.
GridSpec read_grid(const CaseNode& root);

/// The entry of `boundaries` that governs each wall, for the walls that have one.
std::map<Face, const CaseNode*> read_walls(const CaseNode* boundaries, const GridSpec& grid);

struct Probe {
  std::string name;
  Point point;
};

std::vector<Probe> read_probes(const CaseNode* probes, const GridSpec& grid);

/// The run stops at the first of these that it meets.
struct Stop {
  std::optional<double> end;
  std::optional<std::int64_t> steps;
  std::optional<double> steady;
};

Stop read_stop(const CaseNode& time);

/// The plane of a 3-D grid that pictures show.
struct SlicePlane {
  int normal = 2;
  std::optional<double> at;  ///< by default the middle
};

struct OutputSettings {
  std::optional<double> every;
  std::optional<std::int64_t> every_steps;
  std::vector<std::string> fields;
  std::optional<SlicePlane> picture;
  std::int64_t history_steps = 100;
};

OutputSettings read_output(const CaseNode* output, const GridSpec& grid,
                           const std::vector<std::string>& known_fields);

/// Rethrows an error of the library with the place in the case of the setting that it names.
[[noreturn]] void rethrow_located(const CaseNode& root, const InputError& error);

}  // namespace cartwright::app
