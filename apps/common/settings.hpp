#pragma once

// The parts of a case that all simulation programs share.

#include <cartwright/error.hpp>
#include <cartwright/grid/grid.hpp>
#include <cartwright/solvers/thermal_wall.hpp>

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

/// What `read(entry)` makes of each of those entries.
template <class Read>
auto read_faces(const CaseNode* boundaries, const GridSpec& grid, const Read& read) {
  std::map<Face, std::invoke_result_t<Read, CaseNode>> faces;
  for (const auto& [face, entry] : read_walls(boundaries, grid)) faces[face] = read(*entry);
  // A default that no face uses is still checked, as a later --set may bring it into play.
  if (boundaries != nullptr && boundaries->find("default") != nullptr)
    read(boundaries->at("default"));
  return faces;
}

std::map<Face, ThermalWall> read_thermal_walls(const CaseNode* boundaries, const GridSpec& grid);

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

/// What pictures show, and on which plane of a 3-D grid.
struct SlicePlane {
  std::string field;
  int normal = 2;
  std::optional<double> at = {};  ///< by default the middle
};

struct OutputSettings {
  std::optional<double> every;
  std::optional<std::int64_t> every_steps;
  std::vector<std::string> fields;
  std::optional<SlicePlane> picture;
  std::int64_t history_steps = 100;
};

/// The first of `pictures` is the default.
OutputSettings read_output(const CaseNode* output, const GridSpec& grid,
                           const std::vector<std::string>& known_fields,
                           const std::vector<std::string>& pictures);

struct CheckpointSettings {
  std::optional<std::int64_t> every_steps;
  std::optional<double> every_minutes;
};

std::optional<CheckpointSettings> read_checkpoint_settings(const CaseNode* checkpoint);

/// A setting or a message of the library, with the case's `keys` in place of the library's names.
/// A plain word, such as "step", is replaced only if it is the whole text. C++, such as
/// "Until::end" or just "Until::", is replaced wherever it occurs.
std::string in_keys(std::string text, std::map<std::string, std::string> keys);

/// Rethrows an error of the library in those terms, with the place in the case of its setting.
[[noreturn]] void rethrow_located(const CaseNode& root, const Error& error,
                                  const std::map<std::string, std::string>& keys);

}  // namespace cartwright::app
