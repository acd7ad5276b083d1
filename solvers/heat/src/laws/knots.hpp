#pragma once

#include "materials/substances.hpp"

namespace cartwright::detail {

/// A property between two knots, over its typical value.
struct Course {
  std::array<double, 2> ends = {1, 1};
  double mean = 1;
  bool is_sound = true;  // else it is no positive number there, and 1 stands in for it
};

/// The temperatures between two knots. They are the same where a solid melts at one temperature.
struct Span {
  Interval temperatures;
  std::vector<std::array<Course, 4>> courses;  // by material: the conductivities, and the storage
};

inline constexpr int of_storage = 3;

/// Beyond this magnitude of the temperature, no formula is followed.
inline constexpr double farthest_temperature = 1e6;

/// Divides all temperatures into spans in which cubics follow the integrals of all properties to
/// about 1e-5 of their rise. They depend on the problem alone, and so are the same after a restart.
std::vector<Span> divide_temperatures(const Substances& substances, int dimension);

}  // namespace cartwright::detail
