#include "registry.hpp"

#include <stdexcept>
#include <unordered_map>

namespace cartwright::detail {
namespace {

template <class Function>
class Registry {
 public:
  static FunctionId add(const std::type_info& name, Function function) {
    // Types in the unnamed namespaces of two files can have one name. All ranks that run the same
    // program enroll them in the same order.
    FunctionId id = std::hash<std::string_view>{}(name.name());
    while (id == 0 || !functions().try_emplace(id, function).second) ++id;
    return id;
  }

  static Function find(FunctionId id) {
    const auto found = functions().find(id);
    if (found != functions().end()) return found->second;
    throw std::runtime_error(
        "its program has no stub for this call; all members must run the same program");
  }

 private:
  static std::unordered_map<FunctionId, Function>& functions() {
    static std::unordered_map<FunctionId, Function> all;
    return all;
  }
};

}  // namespace

FunctionId enroll(const std::type_info& name, MethodBody body) {
  Server::is_in_program = true;
  return Registry<MethodBody>::add(name, body);
}
FunctionId enroll(const std::type_info& name, Combiner combiner) {
  return Registry<Combiner>::add(name, combiner);
}

MethodBody method_with(FunctionId id) { return Registry<MethodBody>::find(id); }
Combiner combiner_with(FunctionId id) { return Registry<Combiner>::find(id); }

}  // namespace cartwright::detail
