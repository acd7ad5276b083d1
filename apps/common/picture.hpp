#pragma once

#include <cartwright/grid/field.hpp>

#include "common/settings.hpp"

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace cartwright::app {

struct PictureContent {
  Field<double> values;
  std::optional<Field<std::uint8_t>> regions;  ///< their borders are drawn
  std::string title;                           ///< in lower case
};

/// Writes a slice as a PNG, to scale, with a color bar and its range. Collective.
void write_picture(const std::filesystem::path& path, const PictureContent& content,
                   const SlicePlane& plane);

}  // namespace cartwright::app
