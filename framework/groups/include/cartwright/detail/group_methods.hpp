#pragma once

// What a member runs for a call. Each instance enrolls itself as the program starts.

#include <cartwright/detail/archive.hpp>
#include <cartwright/detail/group_calls.hpp>

#include <tuple>

namespace cartwright::detail {

/// A value that means the same on another rank.
template <class T>
concept Portable = std::default_initializable<T> && (KokkosView<T> || !RefersToData<T>);

/// The caller would not see what a method writes through a reference.
template <class T>
concept PortableParameter = Portable<Bare<T>> && (!std::is_lvalue_reference_v<T> ||
                                                  std::is_const_v<std::remove_reference_t<T>>);

template <class C, class R, class... Parameters>
struct MethodTypes {
  using Class = C;
  using Result = Bare<R>;
  using Arguments = std::tuple<Bare<Parameters>...>;
  using Signature = Result(Bare<Parameters>...);
  static constexpr bool is_portable =
      (std::is_void_v<R> || Portable<Result>) && (PortableParameter<Parameters> && ...);
};

template <class C, class R, class... Parameters>
MethodTypes<C, R, Parameters...> types_of(R (C::*)(Parameters...));
template <class C, class R, class... Parameters>
MethodTypes<C, R, Parameters...> types_of(R (C::*)(Parameters...) const);

template <class C, class R, class... Parameters>
MethodTypes<C, R, Parameters...> types_of(R (C::*)(Parameters...) &);
template <class C, class R, class... Parameters>
MethodTypes<C, R, Parameters...> types_of(R (C::*)(Parameters...) const&);

template <auto Method>
using TypesOf = decltype(detail::types_of(Method));

/// A method of T, or of a base, whose arguments and result can travel.
template <auto Method, class T>
concept RemoteMethodOf =
    std::derived_from<T, typename TypesOf<Method>::Class> && TypesOf<Method>::is_portable;

template <class T, auto Method>
struct EnrolledMethod {
  static Bytes run(void* object, std::span<const std::byte> bytes, bool keeps_result) {
    typename TypesOf<Method>::Arguments arguments{};
    std::apply([&](auto&... each) { detail::unpack(bytes, each...); }, arguments);
    auto method = Method;  // nvcc would look for it in device code if the lambda named it
    const auto call = [&](auto&... each) -> decltype(auto) {
      return (static_cast<T*>(object)->*method)(std::move(each)...);
    };
    if constexpr (!std::is_void_v<typename TypesOf<Method>::Result>) {
      if (keeps_result) return detail::packed(std::apply(call, arguments));
    }
    static_cast<void>(std::apply(call, arguments));
    return {};
  }

  static const FunctionId id;
};

// Not in the class, where nvcc 12 crashes on it.
template <class T, auto Method>
const FunctionId EnrolledMethod<T, Method>::id = enroll(typeid(EnrolledMethod), &run);

}  // namespace cartwright::detail
