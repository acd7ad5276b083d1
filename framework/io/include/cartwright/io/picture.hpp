#pragma once

#include <cartwright/grid/derived_field.hpp>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cartwright {

/// Where a picture cuts a 3-D grid, and how it looks.
struct PictureSpec {
  /// By default the only one, or the length of the vector. A complex value shows its magnitude.
  std::optional<int> component = {};
  int normal = 2;                 ///< the axis across the plane
  std::optional<double> at = {};  ///< its coordinate; by default the middle
  std::string title = {};         ///< by default the field's name
  bool is_signed = false;         ///< the scale is the same on both sides of 0
  /// The ends of the scale, as for the frames of a film; by default those of the values.
  std::optional<std::pair<double, double>> range = {};
};

/// Writes a plane of a field as a PNG, to scale, with axes and a color bar. Values that are not
/// finite are gray. Collective.
void write_png(const std::filesystem::path& path, const FieldSource& field,
               const PictureSpec& spec = {});

/// What a picture shows, if that is more than a field.
struct PictureContent {
  std::function<std::vector<double>(const std::vector<Cell>&)> values_at;  ///< as sample_cells
  std::string title = {};                           ///< unless the PictureSpec has one
  std::optional<Field<std::uint8_t>> regions = {};  ///< their borders are drawn
  std::optional<Field<std::uint8_t>> solid = {};    ///< drawn in gray
  /// As in a PictureSpec, but the scale leaves out the strongest 2%. Thin layers at walls would
  /// bleach all the rest.
  bool is_signed = false;
  std::string unit = {};  ///< of the values, such as "K" or "m/s"; it stands over the color bar
};

/// What a picture of one component of `field` shows, or of its magnitude. Local.
PictureContent picture_of(const FieldSource& field, std::optional<int> component = {});

/// The same for any content. Collective.
void write_png(const std::filesystem::path& path, const Grid& grid, const PictureContent& content,
               const PictureSpec& spec);

/// Whether `bytes` begin as such a picture's do. An editor that saves one changes that.
bool begins_a_picture(std::string_view bytes);

}  // namespace cartwright
