#pragma once

// Runge-Kutta steps for `iterate`. A right-hand side is a list of parts in their order: a `rate_of`
// for each field of the state, and any stages that prepare what the rates read, such as fluxes. All
// see the state of the substep, with its walls at that time.

#include <cartwright/grid/stage.hpp>

#include <tuple>

namespace cartwright {
namespace detail {

template <class T, class Function, class... Inputs>
struct Rate {
  Field<T> field;
  Function kernel;
  std::tuple<Inputs...> inputs;
};

template <class Result>
KOKKOS_FORCEINLINE_FUNCTION auto entry_of(const Result& result, std::size_t component) {
  if constexpr (requires { Result::size(); }) {
    return result[component];
  } else {
    return result;
  }
}

/// A mean of the step's start and of an Euler step, written so that what the rates conserve does
/// not drift with the rounding of the weights.
template <class T, class Function, std::size_t... I>
struct SspSubstep {
  Function rate;
  RealOf<T> weight;

  template <class... Nears>
  CARTWRIGHT_FLATTENED KOKKOS_FUNCTION Kokkos::Array<T, sizeof...(I)> operator()(
      Near<T> now, Near<T> start, Nears... inputs) const {
    const auto slope = rate(inputs...);
    const auto dt = static_cast<RealOf<T>>(now.dt());
    return {(start[I]() +
             weight * ((now[I]() - start[I]()) + dt * static_cast<T>(entry_of(slope, I))))...};
  }
};

/// The next trial state, and the sum that becomes the step's result.
template <class T, class Function, std::size_t... I>
struct ClassicSubstep {
  Function rate;
  double ahead;
  double weight;

  template <class... Nears>
  CARTWRIGHT_FLATTENED KOKKOS_FUNCTION Kokkos::Array<T, 2 * sizeof...(I)> operator()(
      Near<T> start, Near<T> sum, Nears... inputs) const {
    const auto slope = rate(inputs...);
    const auto to_trial = static_cast<RealOf<T>>(ahead * start.dt());
    const auto to_sum = static_cast<RealOf<T>>(weight * start.dt());
    return {(start[I]() + to_trial * static_cast<T>(entry_of(slope, I)))...,
            (sum[I]() + to_sum * static_cast<T>(entry_of(slope, I)))...};
  }
};

// The methods' numbers, by substep. A fraction is that of the step which the substep reaches.

constexpr double ssp_weight(std::size_t order, std::size_t substep) {
  return substep == 0 ? 1 : order == 2 ? 0.5 : substep == 1 ? 0.25 : 2.0 / 3;
}
constexpr double fraction_after(std::size_t order, std::size_t substep) {
  return (order == 3 && substep == 1) || (order == 4 && substep < 2) ? 0.5 : 1;
}
inline constexpr double classic_ahead[] = {0.5, 0.5, 1, 1.0 / 6};
inline constexpr double classic_weights[] = {1.0 / 6, 1.0 / 3, 1.0 / 3, 0};

/// Collects the stages of each substep.
class Substeps {
 public:
  explicit Substeps(int count) : stages_(count) {}

  void add(const Stage& stage);
  void add(const Stages& stages);

  template <class T, class Function, class... Inputs>
  void add_ssp(const Rate<T, Function, Inputs...>& rate) {
    const Field<T>& now = rate.field;
    const AnyField start = scratch_like(now);
    const AnyField spare = scratch_like(now);
    for (std::size_t i = 0; i < stages_.size(); ++i) {
      const auto weight = static_cast<RealOf<T>>(ssp_weight(stages_.size(), i));
      add_rate(i, i == 0 ? start : spare,
               with_substep<SspSubstep>(rate, now, now, i == 0 ? now : start, weight));
    }
  }

  template <class T, class Function, class... Inputs>
  void add_classic(const Rate<T, Function, Inputs...>& rate) {
    const Field<T>& now = rate.field;
    const AnyField start = scratch_like(now);
    const AnyField spare = scratch_like(now);
    const AnyField sum = scratch_like(now);
    for (std::size_t i = 0; i < 4; ++i) {
      add_rate(
          i, i == 0 ? start : spare,
          with_substep<ClassicSubstep>(rate, Together<T>{{{now}, {sum}}},
                                       i == 0  ? now
                                       : i < 3 ? start
                                               : sum,
                                       i == 0 ? now : sum, classic_ahead[i], classic_weights[i]));
    }
  }

  /// A stage that takes `fields`, its first outputs, through a substep. Each has its spare.
  void add_rates(std::size_t substep, std::size_t fields, StageState stage);

  /// Throws an InputError unless there is a rate, and no field has two.
  [[nodiscard]] Stages joined() const;

 private:
  void add_rate(std::size_t substep, const AnyField& spare, StageState stage);

  template <template <class, class, std::size_t...> class Substep, class T, class Function,
            class... Inputs, class Out, class... Numbers>
  static StageState with_substep(const Rate<T, Function, Inputs...>& rate, const Out& out,
                                 const AnyField& first, const AnyField& second,
                                 Numbers... numbers) {
    if constexpr (check_kernel<T, Function, Inputs...>()) {
      constexpr int components = components_of<typename KernelFor<Function, Inputs...>::Result>;
      check_components(std::vector<Output>{{rate.field}}, components, "its rate");
      const auto kernel = [&]<std::size_t... I>(std::index_sequence<I...>) {
        return Substep<T, Function, I...>{rate.kernel, numbers...};
      }(std::make_index_sequence<components>{});
      const auto make = [&](const Inputs&... inputs) {
        return make_stage("cartwright::grid::runge_kutta", out, kernel,
                          Input<T>{{first, std::nullopt, false}},
                          Input<T>{{second, std::nullopt, false}}, inputs...);
      };
      StageState stage = std::apply(make, rate.inputs);
      stage.fingerprint = fingerprint_of(rate.kernel);
      return stage;
    } else {
      return {};
    }
  }

  std::vector<std::vector<StageState>> stages_;
  std::vector<AnyField> state_;
};

template <int Order, class... Parts>
Stages runge_kutta(const Parts&... parts) {
  Substeps substeps(Order);
  const auto add = [&](const auto& part) {
    if constexpr (requires { substeps.add(part); }) {
      substeps.add(part);
    } else if constexpr (Order == 4) {
      substeps.add_classic(part);
    } else {
      substeps.add_ssp(part);
    }
  };
  (add(parts), ...);
  return substeps.joined();
}

}  // namespace detail

/// Says that `field` changes in time at the rate `kernel(Near...)`, with inputs as for `sweep`. The
/// field may be one of them. Local.
template <detail::Continuous T, class Function, detail::FieldInput... Inputs>
detail::Rate<T, Function, Inputs...> rate_of(const Field<T>& field, const Function& kernel,
                                             const Inputs&... inputs) {
  return {field, kernel, {inputs...}};
}

/// Heun's method: of order 2, and it keeps the bounds that an Euler step of that length keeps. It
/// takes two more copies of the state, so make it once. Collective.
template <class... Parts>
Stages ssp_rk2(const Parts&... right_side) {
  return detail::runge_kutta<2>(right_side...);
}

/// The same of order 3 (Shu and Osher, 1988).
template <class... Parts>
Stages ssp_rk3(const Parts&... right_side) {
  return detail::runge_kutta<3>(right_side...);
}

/// The classic method of order 4. It takes three more copies of the state. Collective.
template <class... Parts>
Stages rk4(const Parts&... right_side) {
  return detail::runge_kutta<4>(right_side...);
}

}  // namespace cartwright
