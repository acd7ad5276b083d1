#pragma once

#include <cartwright/solvers/expression.hpp>

#include <variant>

namespace cartwright {

struct WallTemperature {
  Expression temperature;
};

struct WallFlux {
  Expression flux;  ///< W/m^2 into the domain
};

struct WallConvection {
  Expression coefficient;  ///< W/(m^2 K)
  Expression ambient;
};

using ThermalWall = std::variant<WallFlux, WallTemperature, WallConvection>;

}  // namespace cartwright
