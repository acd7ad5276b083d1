#include "bench/prediction.hpp"

#include <cartwright/comm/prediction.hpp>
#include <cartwright/error.hpp>
#include <cartwright/text.hpp>

#include "bench/catalog.hpp"
#include "bench/plain_mpi.hpp"
#include "bench/report.hpp"

#include <fmt/format.h>

#include <cmath>

namespace cartwright::bench {
namespace {

std::optional<LinearModel> linear_model(const Options& options, const PLogP& links) {
  using enum LinearModel::Routing;
  const std::string name = lowercase(options.model);
  if (name == "plogp") {
    if (!options.startup && !options.seconds_per_byte) return std::nullopt;
    throw InputError("--ts and --tw need --model oblivious, cut-through or store-and-forward");
  }
  for (const auto& [word, routing] :
       {std::pair("oblivious", oblivious), std::pair("cut-through", cut_through),
        std::pair("store-and-forward", store_and_forward)}) {
    if (name != word) continue;
    return LinearModel{routing, options.startup.value_or(links.latency + links.at(0).gap),
                       options.seconds_per_byte.value_or(links.seconds_per_byte())};
  }
  throw InputError(fmt::format(
      "--model {}: the models are plogp, oblivious, cut-through and store-and-forward", name));
}

std::string describe(const Options& options, const std::optional<LinearModel>& model,
                     const CartesianNaming& torus) {
  if (!model)
    return options.profile.empty() ? "P-LogP with defaults" : "P-LogP with " + options.profile;
  return fmt::format("t_s = {:.3g} s and t_w = {:.3g} s a byte, {}{}", model->startup,
                     model->seconds_per_byte, options.model,
                     model->routing == LinearModel::Routing::oblivious
                         ? ""
                         : " on a torus of " + format_extents(torus.dims()));
}

}  // namespace

CartesianNaming torus_for(const Options& options, int ranks) {
  std::vector<int> dims;
  std::int64_t product = 1;
  const std::string text = lowercase(options.dims);
  for (const std::string_view extent : split(text, 'x')) {
    const std::int64_t value = parse_integer(extent).value_or(0);
    product *= value >= 1 && value <= ranks && product <= ranks ? value : 0;
    dims.push_back(static_cast<int>(value));
  }
  if (text.empty()) {
    dims = balanced_factors(ranks, 2);
  } else if (product != ranks) {
    throw InputError(fmt::format("--dims {}: the extents must multiply to the {} ranks, as {} does",
                                 options.dims, ranks, format_extents(balanced_factors(ranks, 2))));
  }
  return CartesianNaming(dims, std::vector(dims.size(), true));
}

int checked_root(const Options& options, int ranks) {
  if (options.root < ranks) return options.root;
  throw InputError(fmt::format("--root {}: the ranks are 0 to {}", options.root, ranks - 1));
}

std::string text_of(const Explanation& explanation) {
  return fmt::format("auto runs {}: {}", explanation.algorithm, explanation.reason);
}

void print_predictions(const Options& options) {
  const Machine machine = Machine::parse(*options.predicted_machine);
  const NetworkProfile profile =
      options.profile.empty() ? NetworkProfile{}
                              : parse_profile(read_profile_text(options.profile), options.profile);
  const std::optional<LinearModel> model = linear_model(options, profile.level(LinkLevel::site));
  const CartesianNaming torus = torus_for(options, machine.ranks());
  const int root = checked_root(options, machine.ranks());
  const Predictor predictor(machine, profile, torus);
  const std::string& name = options.benchmark->name;

  Report report(options);
  report.begin(fmt::format("PREDICTED, not measured, for {} ranks on {}, by {}", machine.ranks(),
                           *options.predicted_machine, describe(options, model, torus)));
  for (const std::int64_t bytes : options.sizes.empty() ? collective_sizes : options.sizes) {
    const CallDescription call{name, static_cast<std::size_t>(bytes), root};
    TrialResult result{fmt::to_string(bytes), bytes, {}};
    for (const std::string& variant : options.variants) {
      const std::optional<double> seconds = predictor.seconds(call, variant, model);
      result.variants.push_back({variant, 1e6 * seconds.value_or(NAN)});
    }
    if (options.explains) result.explanation = text_of(predictor.explain(call));
    report.add(result);
  }
  report.end();
}

}  // namespace cartwright::bench
