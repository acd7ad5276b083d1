#pragma once

// The parts of a case that all programs share.

#include <cartwright/driver/case_node.hpp>
#include <cartwright/grid/grid.hpp>
#include <cartwright/io/hdf5.hpp>
#include <cartwright/solvers/until.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace cartwright::driver {

/// The entry of takes::faces that governs each wall, for the walls that have one. `faces` may be
/// null. Refuses an entry for a face that is periodic, or that the grid lacks.
std::map<Face, const CaseNode*> read_walls(const CaseNode* faces, const GridSpec& grid);

/// What `read(entry)` makes of each of those entries.
template <class Read>
auto read_walls(const CaseNode* faces, const GridSpec& grid, const Read& read) {
  std::map<Face, std::invoke_result_t<Read, CaseNode>> walls;
  for (const auto& [face, entry] : read_walls(faces, grid)) walls[face] = read(*entry);
  // A default that no face uses is still checked, as a later --set may bring it into play.
  if (faces != nullptr && faces->find("default") != nullptr) read(faces->at("default"));
  return walls;
}

/// A point at which the user wants values.
struct Probe {
  std::string name;
  Point point;
};

/// A straight line along which the user wants values at the last step.
struct Line {
  std::string name;
  std::vector<Point> points;  ///< evenly spaced, with both ends
};

/// What pictures show, and on which plane of a 3-D grid.
struct SlicePlane {
  std::string field;
  int normal = 2;
  std::optional<double> at = {};  ///< by default the middle
};

/// What a run writes, and when.
struct OutputSettings {
  std::optional<double> every;
  std::optional<std::int64_t> every_steps;
  std::vector<std::string> fields;
  std::optional<SlicePlane> picture;
  std::int64_t history_steps = 100;
  SnapshotOptions snapshots = {};
  bool in_background = true;  ///< whether snapshots are written while the next steps are taken
};

}  // namespace cartwright::driver
