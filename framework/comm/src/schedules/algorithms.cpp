#include "schedules/algorithms.hpp"

#include <cartwright/error.hpp>
#include <cartwright/text.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace cartwright::detail {
namespace {

constexpr std::array<std::string_view, 14> algorithm_names{"auto",
                                                           "mpi",
                                                           "direct",
                                                           "combining",
                                                           "personalized",
                                                           "non-blocking",
                                                           "locality-personalized",
                                                           "locality-non-blocking",
                                                           "ring",
                                                           "mesh",
                                                           "hypercube",
                                                           "split",
                                                           "pairwise",
                                                           "wide-area"};
static_assert(algorithm_names.size() == static_cast<std::size_t>(Algorithm::wide_area) + 1);

}  // namespace

std::string_view name_of(Algorithm algorithm) {
  return algorithm_names.at(static_cast<std::size_t>(algorithm));
}

Algorithm algorithm_named(std::string_view name) {
  std::string word = lowercase(trim(name));
  std::ranges::replace(word, '_', '-');
  if (word == "binomial" || word == "recursive-doubling") return Algorithm::hypercube;
  if (word == "torus") return Algorithm::mesh;
  const auto* found = std::ranges::find(algorithm_names, word);
  if (found == algorithm_names.end()) {
    throw InputError(fmt::format("there is no algorithm '{}'; the algorithms are {}", name,
                                 fmt::join(algorithm_names, ", ")),
                     "algorithm");
  }
  return static_cast<Algorithm>(found - algorithm_names.begin());
}

const std::vector<Algorithm>& outlined_algorithms(Collective collective) {
  using enum Algorithm;
  static const std::vector<Algorithm> none;
  static const std::vector for_one_block{ring, mesh, hypercube, split, wide_area};
  static const std::vector for_prefixes{ring, mesh, hypercube, split};
  static const std::vector for_many_blocks{ring, mesh, hypercube, wide_area};
  static const std::vector for_reduce_scatter{ring, mesh, hypercube};
  static const std::vector for_alltoall{ring, mesh, hypercube, pairwise};
  switch (collective) {
    case Collective::bcast:
    case Collective::reduce:
    case Collective::allreduce:
      return for_one_block;
    case Collective::scan:
    case Collective::exscan:
      return for_prefixes;
    case Collective::scatter:
    case Collective::gather:
    case Collective::allgather:
      return for_many_blocks;
    case Collective::reduce_scatter:
      return for_reduce_scatter;
    case Collective::alltoall:
      return for_alltoall;
    default:
      return none;
  }
}

}  // namespace cartwright::detail
