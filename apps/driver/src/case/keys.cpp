#include <cartwright/driver/keys.hpp>

#include <cartwright/text.hpp>

#include <algorithm>

namespace cartwright::driver {

Form Form::or_just(Form other) const {
  Form form = *this;
  form.shortcut = {std::move(other)};
  return form;
}

Form Form::called(std::string name) const {
  Form form = *this;
  form.title = std::move(name);
  return form;
}

const Key* Form::find(const std::string& name) const {
  const auto found = std::ranges::find(keys, lowercase(name), &Key::name);
  return found == keys.end() ? nullptr : &*found;
}

namespace takes {

Form number() { return {Form::Kind::number, {}}; }
Form positive() { return {Form::Kind::positive, {}}; }
Form count(std::int64_t least, std::int64_t most) {
  return {.kind = Form::Kind::count, .keys = {}, .least = least, .most = most};
}
Form formula() { return {Form::Kind::formula, {}}; }
Form property() { return {Form::Kind::property, {}}; }
Form term() { return {Form::Kind::term, {}}; }
Form text() { return {Form::Kind::text, {}}; }
Form file() { return {Form::Kind::file, {}}; }
Form word(std::vector<std::string> words) { return {Form::Kind::word, {}, std::move(words)}; }
Form boolean() { return word({"true", "false"}); }
Form list(Form item) { return {Form::Kind::list, {}, {}, {std::move(item)}}; }
Form point() { return list(number()); }
Form keys(std::vector<Key> keys) { return {Form::Kind::keys, std::move(keys)}; }
Form one_of(std::vector<Key> keys) { return {Form::Kind::one_of, std::move(keys)}; }
Form named(Form item) { return {Form::Kind::named, {}, {}, {std::move(item)}}; }
Form nothing() { return {Form::Kind::none, {}}; }

Form faces(const Form& condition) {
  Form form = keys({});
  for (const char* name : {"default", "x_min", "x_max", "y_min", "y_max", "z_min", "z_max"})
    form.keys.push_back({name, condition});
  return form;
}

}  // namespace takes
}  // namespace cartwright::driver
