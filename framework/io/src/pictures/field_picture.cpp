#include <cartwright/io/picture.hpp>

#include <cartwright/grid/sample.hpp>

#include "hdf5_file.hpp"

#include <cmath>

namespace cartwright {

PictureContent picture_of(const FieldSource& field, std::optional<int> component) {
  if (component) detail::check_component(field, *component);
  const auto values_at = [centered = field.at_centers(),
                          component](const std::vector<Cell>& cells) {
    const detail::ScalarType type = centered.state().type;
    const std::size_t per_cell = detail::numbers_per_cell(centered);
    std::vector<double> numbers(cells.size() * per_cell * 2);  // room for the widest type
    detail::sample_values(centered, cells, numbers.data());
    H5Tconvert(detail::hdf5_type(type), H5T_NATIVE_DOUBLE, cells.size() * per_cell, numbers.data(),
               nullptr, H5P_DEFAULT);
    const std::size_t first = static_cast<std::size_t>(component.value_or(0)) * type.parts();
    const std::size_t count = component ? type.parts() : per_cell;
    std::vector<double> values(cells.size());
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const double* own = &numbers[i * per_cell + first];
      values[i] = own[0];
      for (std::size_t k = 1; k < count; ++k) values[i] = std::hypot(values[i], own[k]);
    }
    return values;
  };
  return {values_at, field.name()};
}

}  // namespace cartwright
