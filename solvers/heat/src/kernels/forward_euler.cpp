#include "state.hpp"

namespace cartwright::detail {
namespace {

template <class Conduction>
struct ForwardEuler {
  Conduction conduction;
  double step;

  template <class... Coefficients>
  KOKKOS_FORCEINLINE_FUNCTION double operator()(Near<double> u, Coefficients... c) const {
    return u() + step * conduction.inverse_capacity(c...) * conduction.quick_inflow(u, c...);
  }
};

template <class Conduction>
struct ForwardEulerWithSource {
  Conduction conduction;
  double step;

  template <class... Coefficients>
  KOKKOS_FORCEINLINE_FUNCTION double operator()(Near<double> u, Near<double> source,
                                                Coefficients... c) const {
    return u() +
           step * conduction.inverse_capacity(c...) * (conduction.quick_inflow(u, c...) + source());
  }
};

}  // namespace

void HeatState::take_euler_steps(std::int64_t count, double size) const {
  medium.dispatch([&]<class Conduction>(const Conduction& conduction, const auto&... c) {
    if (!source)
      return iterate(temperature, count, pure(ForwardEuler<Conduction>{conduction, size}), c...);
    iterate(temperature, count, pure(ForwardEulerWithSource<Conduction>{conduction, size}),
            pointwise(source->field()), c...);
  });
}

}  // namespace cartwright::detail
