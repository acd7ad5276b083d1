#pragma once

#include <cartwright/solvers/space.hpp>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cartwright::detail {

struct StlFile {
  /// At least one, and all finite. The order of their corners tells the outside; the file's normals
  /// are often wrong, and are skipped.
  std::vector<Triangle> triangles;

  /// If the header counts more triangles: the error to give unless these make a whole surface.
  std::optional<std::string> if_cut_short = {};
};

/// Of a binary or an ASCII file.
StlFile read_stl(const std::filesystem::path& path);

/// The same from the file's content.
StlFile parse_stl(std::string_view bytes, const std::string& name);

}  // namespace cartwright::detail
