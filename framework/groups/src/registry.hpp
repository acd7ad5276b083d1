#pragma once

#include <cartwright/detail/group_calls.hpp>

namespace cartwright::detail {

// Both throw if this rank's program lacks the function.
MethodBody method_with(FunctionId id);
Combiner combiner_with(FunctionId id);

}  // namespace cartwright::detail
