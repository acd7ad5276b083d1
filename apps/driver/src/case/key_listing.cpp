#include "case/key_listing.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace cartwright::driver {
namespace {

using Json = nlohmann::ordered_json;

/// "[words](page.md)" becomes "words".
std::string without_links(std::string text) {
  for (std::size_t at = 0; (at = text.find("](")) != std::string::npos;) {
    text.erase(at, text.find(')', at) - at + 1);
    if (const std::size_t open = text.rfind('[', at); open != std::string::npos)
      text.erase(open, 1);
  }
  return text;
}

Json schema_in(const Form& form, Json& definitions);

Json own_schema(const Form& form, Json& definitions) {
  using enum Form::Kind;
  // As text: 1e-3, 100_000, or a formula without x, y, z, t, units and decimal commas.
  constexpr const char* constant =
      R"(^(?!.*\b([xyzt]\b|[\d.]+ *(?![eE][-+\d])[A-Za-z]))[^,]+(\(.*)?$)";
  Json schema{{"type", Json::array({form.kind == count ? "integer" : "number", "string"})}};
  if (form.kind == positive) schema["exclusiveMinimum"] = 0;
  if (form.kind == count) schema["minimum"] = form.least;
  if (form.kind == number || form.kind == positive || form.kind == count)
    schema["pattern"] = constant;
  if (form.kind == file) schema["type"] = "string";
  if (form.kind == word) {
    schema = Json::object();
    for (const std::string& each : form.words)
      schema["enum"].push_back(each == "true" || each == "false" ? Json(each == "true")
                                                                 : Json(each));
  }
  if (form.kind == list) {
    const Json item = schema_in(form.item.front(), definitions);
    schema = {{"type", "array"}, {"items", item}};
    if (const Form& each = form.item.front(); each.keys.empty() && each.whole == nullptr)
      schema = {{"anyOf", {schema, item}}};
  }
  if (form.kind != keys && form.kind != one_of && form.kind != named) return schema;
  schema["type"] = Json::array({"object", "null"});
  schema["additionalProperties"] =
      form.kind == named ? schema_in(form.item.front(), definitions) : Json(false);
  if (form.kind == one_of)
    schema.update({{"type", "object"}, {"minProperties", 1}, {"maxProperties", 1}});
  for (const Key& key : form.keys) {
    if (key.form.kind == none) continue;
    Json value = schema_in(key.form, definitions);
    if (!key.meaning.empty()) value["description"] = without_links(key.meaning);
    schema["properties"][key.name] = value;
    if (key.rule != Key::required) continue;
    schema["type"] = "object";
    schema["required"].push_back(key.name);
  }
  return schema;
}

Json schema_in(const Form& form, Json& definitions) {
  Json reference{{"allOf", Json::array({{{"$ref", "#/definitions/" + form.title}}})}};
  if (form.whole != nullptr) return reference;
  Json schema = own_schema(form, definitions);
  if (!form.shortcut.empty())
    schema = {{"anyOf", {schema, schema_in(form.shortcut.front(), definitions)}}};
  if (form.title.empty()) return schema;
  definitions[form.title] = schema;
  return reference;
}

bool has_faces(const Form& form) { return form.find("x_min") != nullptr; }

/// What a key takes, in a few words. Keys within it have rows of their own.
std::string phrase_of(const Form& form) {
  using enum Form::Kind;
  if (!form.title.empty()) return form.title;
  const std::string item = form.item.empty() ? "" : phrase_of(form.item.front());
  const std::string bound = form.most < 1'000'000 ? fmt::format(" to {}", form.most) : "";
  const std::string whole = form.least > -1'000'000
                                ? fmt::format("whole number from {}{}", form.least, bound)
                                : "whole number";
  const std::string phrase = form.kind == number     ? "number"
                             : form.kind == positive ? "number > 0"
                             : form.kind == count    ? whole
                             : form.kind == formula  ? "formula"
                             : form.kind == property ? "formula in `T`"
                             : form.kind == term     ? "formula"
                             : form.kind == text     ? "name"
                             : form.kind == file     ? "file"
                             : form.kind == word
                                 ? fmt::format("`{}`", fmt::join(form.words, "`, `"))
                             : form.kind == list   ? "list, each: " + item
                             : form.kind == named  ? "by name: " + item
                             : form.kind == one_of ? "one of the keys below"
                             : has_faces(form)     ? "by face: " + phrase_of(form.keys[0].form)
                                                   : "keys";
  return form.shortcut.empty() ? phrase : phrase_of(form.shortcut.front()) + "; or " + phrase;
}

/// Forms with a title go to `titled` in place of rows.
void add_rows(std::string& rows, const std::string& path, const Form& form,
              std::vector<Form>& titled) {
  if (!form.title.empty()) {
    if (std::ranges::count(titled, form.title, &Form::title) == 0) titled.push_back(form);
  } else if (!form.item.empty()) {
    add_rows(rows, path + (form.kind == Form::Kind::named ? ".NAME" : "[i]"), form.item[0], titled);
  } else if (has_faces(form)) {
    add_rows(rows, path + ".FACE", form.keys.front().form, titled);
  } else {
    for (const Key& key : form.keys) {
      if (key.form.kind == Form::Kind::none) continue;
      const std::string own = path.empty() ? key.name : path + '.' + key.name;
      const std::string phrase = phrase_of(key.form);
      if (!key.meaning.empty() || phrase != "keys") {
        rows += fmt::format("| `{}` | {}{} | {} |\n", own, phrase,
                            key.rule == Key::required ? ", required" : "", key.meaning);
      }
      add_rows(rows, own, key.form, titled);
    }
  }
}

}  // namespace

std::string schema_of(const Form& root, const std::string& program) {
  Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"},
              {"description", "A case for " + program}};
  Json definitions = Json::object();
  schema.update(schema_in(root, definitions));
  schema["definitions"] = definitions;
  return schema.dump(2) + '\n';
}

std::string table_of(const Form& root) {
  std::string rows = "| key | takes | meaning |\n| --- | --- | --- |\n";
  std::vector<Form> titled;
  add_rows(rows, "", root, titled);
  for (std::size_t i = 0; i < titled.size(); ++i) {
    const Form form = titled[i].called("");
    rows += fmt::format("| `{}` | {} | |\n", titled[i].title, phrase_of(form));
    add_rows(rows, std::string(titled[i].title), form, titled);
  }
  return rows;
}

}  // namespace cartwright::driver
