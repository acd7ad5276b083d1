#pragma once

#include "space.hpp"

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace cartwright::detail {

/// The triangles of a binary or ASCII STL file: at least one, and all finite. The order of their
/// corners tells the outside; the file's normals are often wrong, and are skipped.
std::vector<Triangle> read_stl(const std::filesystem::path& path);

/// The same from the file's content.
std::vector<Triangle> parse_stl(std::string_view bytes, const std::string& name);

}  // namespace cartwright::detail
