#pragma once

#include "space.hpp"

#include <filesystem>
#include <vector>

namespace cartwright::detail {

/// The triangles of a binary or ASCII STL file: at least one, and all finite. The order of their
/// corners tells the outside; the file's normals are often wrong, and are skipped.
std::vector<Triangle> read_stl(const std::filesystem::path& path);

}  // namespace cartwright::detail
