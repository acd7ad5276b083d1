#pragma once

#include <cartwright/driver/simulation.hpp>

namespace cartwright::driver {

/// Writes a slice as a PNG, to scale, with a color bar and its range. Collective.
void write_picture(const std::filesystem::path& path, const Grid& grid,
                   const PictureContent& content, const SlicePlane& plane);

/// Whether `bytes` begin as such a picture's do. An editor that saves one changes that.
bool begins_a_picture(std::string_view bytes);

}  // namespace cartwright::driver
