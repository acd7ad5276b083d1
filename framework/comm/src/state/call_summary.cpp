#include "state/call_summary.hpp"

#include "schedules/algorithms.hpp"
#include "schedules/signature.hpp"

#include <fmt/format.h>

#include <array>

namespace cartwright::detail {
namespace {

std::string describe(const OperatorSummary& op) {
  constexpr std::array ops{"sum",        "product", "min",    "max",    "logical_and",
                           "logical_or", "bit_and", "bit_or", "bit_xor"};
  if (op.code < 0) {
    return fmt::format("a {}function on elements of {} bytes",
                       op.code == OperatorSummary::commutative_function ? "commutative " : "",
                       op.element_bytes);
  }
  constexpr std::array numbers{"reals", "integers", "unsigned integers"};
  return fmt::format("op::{} on {} of {} bytes", ops.at(op.code),
                     numbers.at(static_cast<std::size_t>(op.numbers)), op.element_bytes);
}

}  // namespace

std::string name_of(const CallSummary& call) {
  constexpr std::array errands{"",
                               "fail_together or a call that uses it, such as split",
                               "make_bipartite",
                               "make_graph",
                               "a sparse exchange",
                               "the end of the program"};
  if (call.errand != Errand::none) return errands.at(static_cast<std::size_t>(call.errand));
  return fmt::format("{}{}{}", call.form == Form::non_blocking ? "i" : "",
                     signature_of(call.collective).name,
                     call.form == Form::persistent ? "_init" : "");
}

std::string describe(const CallSummary& call, const CallSummary& other) {
  std::string text = name_of(call);
  if (call.block_bytes > 0 || (other.block_bytes > 0 && text == name_of(other)))
    text += fmt::format(" of {} bytes a block", call.block_bytes);
  if (call.root != no_rank) text += fmt::format(" with the root {}", call.root);
  if (call.op.element_bytes > 0) text += " by " + describe(call.op);
  if (call.algorithm != other.algorithm)
    text += fmt::format(" with the algorithm {}", name_of(call.algorithm));
  if (call.is_checked && !other.is_checked) text += " with checks";
  if (call.has_mailboxes && !other.has_mailboxes) text += " with shared memory";
  if (call.forwards && !other.forwards) text += " with forwarding, as in a blocking halo exchange";
  return text;
}

}  // namespace cartwright::detail
