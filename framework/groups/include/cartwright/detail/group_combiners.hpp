#pragma once

// How members combine the results of a call. Each instance enrolls itself as the program starts.

#include <cartwright/comm/exact_sum.hpp>
#include <cartwright/detail/archive.hpp>
#include <cartwright/detail/group_calls.hpp>
#include <cartwright/detail/reduction.hpp>

namespace cartwright::detail {

template <auto Function>
struct FixedFunction {
  template <class T>
  auto operator()(const T& left, const T& right) const -> decltype(Function(left, right)) {
    return Function(left, right);
  }
};

template <class Op, class T>
  requires OpOn<Op, T>
void combine_into(T& left, const T& right, const Op& op) {
  left = detail::apply_op(op, left, right);
}

inline void combine_into(ExactSum& left, const ExactSum& right, BuiltinOp<OpCode::sum> /*op*/) {
  left.add(right);
}

/// Throws unless they are equal.
void check_same_length(std::size_t left, std::size_t right);

template <OpCode Code, ContiguousRange Range>
  requires ReducibleBy<std::ranges::range_value_t<Range>, Code>
void combine_into(Range& left, const Range& right, BuiltinOp<Code> op) {
  check_same_length(std::size(left), std::size(right));
  for (std::size_t i = 0; i < std::size(left); ++i) combine_into(left[i], right[i], op);
}

/// Both have just been unpacked, and so are laid out alike.
template <OpCode Code, KokkosView View>
  requires ReducibleBy<typename View::value_type, Code>
void combine_into(View& left, const View& right, BuiltinOp<Code> op) {
  for (int axis = 0; axis < static_cast<int>(View::rank); ++axis)
    check_same_length(left.extent(axis), right.extent(axis));
  const auto to = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), left);
  const auto from = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), right);
  for (std::size_t i = 0; i < to.span(); ++i) combine_into(to.data()[i], from.data()[i], op);
  Kokkos::deep_copy(left, to);
}

template <class Op>
inline constexpr bool is_stateless = std::is_empty_v<Op> && std::default_initializable<Op>;
template <class Function>
inline constexpr bool is_stateless<CommutativeOp<Function>> = is_stateless<Function>;

/// Other members run it too, and have nothing of it but its type.
template <class Op, class T>
concept CombinerOf = is_stateless<Op> &&
                     requires(T& value, const Op& op) { detail::combine_into(value, value, op); };

template <class T, class Op>
struct EnrolledCombiner {
  static Bytes run(std::span<const std::byte> left, std::span<const std::byte> right) {
    T result = unpacked<T>(left);
    detail::combine_into(result, unpacked<T>(right), Op{});
    return detail::packed(result);
  }

  static const FunctionId id;
};

template <class T, class Op>
const FunctionId EnrolledCombiner<T, Op>::id =
    enroll(typeid(EnrolledCombiner), Combiner{&run, is_commutative<Op>});

}  // namespace cartwright::detail
