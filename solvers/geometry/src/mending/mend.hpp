#pragma once

#include "../stl_file.hpp"
#include "../surface.hpp"

namespace cartwright::detail {

/// The closed surface that a file means, as far as cells of that size, in the file's unit, can
/// tell. If there is none, it throws an InputError that begins with `name`.
Surface mend(StlFile file, const std::string& name, std::optional<double> cell_size);

}  // namespace cartwright::detail
