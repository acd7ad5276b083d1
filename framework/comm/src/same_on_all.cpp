#include "same_on_all.hpp"

#include <cartwright/error.hpp>

#include <fmt/format.h>

#include <vector>

namespace cartwright::detail {

void check_same_on_all(const Communicator& comm, std::string_view what, const std::string& text) {
  std::size_t size = text.size();
  comm.bcast(size);
  std::vector<char> first(text.begin(), text.end());
  first.resize(size);
  comm.bcast(first);
  comm.fail_together([&] {
    const std::string_view of_first(first.data(), size);
    if (of_first == text) return;
    throw InputError(
        fmt::format("all ranks must give the same {}, but rank 0 has '{}' and rank {} '{}'", what,
                    of_first, comm.rank(), text));
  });
}

}  // namespace cartwright::detail
