#include <cartwright/io/checkpoint_values.hpp>

#include <cartwright/error.hpp>

#include <fmt/format.h>

#include <charconv>

namespace cartwright {
namespace {

template <class Number>
Number parsed(const std::string& name, const std::string& text, const char* kind) {
  Number value = 0;
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, value);
  if (error == std::errc{} && end == last) return value;
  throw InputError(
      fmt::format("the checkpoint's value '{}' is '{}', not {}", name, text.substr(0, 40), kind));
}

}  // namespace

void CheckpointValues::set(const std::string& name, double number) {
  set(name, fmt::format("{}", number));
}

const std::string& CheckpointValues::text(const std::string& name) const {
  const auto found = texts_.find(name);
  if (found != texts_.end()) return found->second;
  throw InputError(fmt::format("the checkpoint has no value '{}'; is it another program's?", name));
}

double CheckpointValues::number(const std::string& name) const {
  return parsed<double>(name, text(name), "a number");
}

std::int64_t CheckpointValues::integer(const std::string& name) const {
  return parsed<std::int64_t>(name, text(name), "a whole number");
}

}  // namespace cartwright
