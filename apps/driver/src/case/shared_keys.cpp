#include "case/shared_keys.hpp"

#include "case/definitions.hpp"
#include "case/image_keys.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace cartwright::driver {
namespace {

int dimension_of(const GridSpec& grid) { return static_cast<int>(grid.cells.size()); }

int read_axis(const CaseNode& node, int dimension) {
  std::vector<std::string> names{"x", "y", "z"};
  names.resize(dimension);
  return node.word_of(names).front() - 'x';
}

void check_inside(const CaseNode& node, const GridSpec& grid, int axis, double coordinate) {
  const Geometry line{.origin = {grid.origin[axis]}, .size = {grid.size[axis]}, .dimension = 1};
  if (line.contains({coordinate})) return;
  node.fail(fmt::format("{0} = {1} is outside the domain, where {0} runs from {2:g} to {3:g}",
                        "xyz"[axis], coordinate, line.origin.x, line.coordinate_of(Face::x_max)));
}

Point read_point_inside(const CaseNode& node, const GridSpec& grid) {
  const Point point = node.point(dimension_of(grid));
  for (int axis = 0; axis < dimension_of(grid); ++axis) check_inside(node, grid, axis, point[axis]);
  return point;
}

Key domain_key() {
  const Form axes = takes::list(takes::word({"x", "y", "z"}));
  return {
      "domain",
      takes::keys({
          {"size", takes::list(takes::positive()), "the length along each of 1 to 3 axes, in m"},
          {"cells", takes::list(takes::count(1, max_cells_per_axis)),
           "the cells along each axis. Both are required, unless there is an `image`"},
          domain_image_key(),
          {"origin", takes::point(), "the lowest corner; default 0"},
          {"periodic", axes, "the axes along which the domain repeats; default none"},
      }),
      "", Key::required};
}

Key parallel_key() {
  const Form places = takes::list(takes::count(1, max_cells_per_axis));
  const Form cuts = takes::keys({{"x", places}, {"y", places}, {"z", places}})
                        .or_just(takes::word({"balanced", "even"}));
  return {"parallel",
          takes::keys({
              {"mapping", takes::word(placement_methods()),
               "how ranks are [placed on nodes](mapping.md); default `best`"},
              {"objective", takes::word({"time", "sum", "max"}),
               "what the placement [minimizes](mapping.md#the-cost); default `time`"},
              {"dims", takes::list(takes::count(1, max_ranks)),
               "the ranks along each axis; by default chosen"},
              {"cuts", cuts,
               "where the blocks meet: `balanced`, the default, [follows the work](balance.md); a "
               "list has the first cell of each block but the first"},
          }),
          "", Key::changeable};
}

Cuts read_cuts(const CaseNode& lists, int dimension) {
  Cuts cuts(dimension);
  for (const CaseNode& list : lists.entries()) {
    const int axis = list.is("x") ? 0 : list.is("y") ? 1 : 2;
    if (axis >= dimension)
      list.fail(fmt::format("the domain has no axis {}; take this entry out", "xyz"[axis]));
    for (const CaseNode& cut : list.items()) cuts[axis].push_back(static_cast<int>(cut.integer()));
  }
  return cuts;
}

void read_cells_and_size(const CaseNode& domain, const Job& job, GridSpec& grid) {
  if (const CaseNode* image = domain.find("image")) {
    for (const char* key : {"size", "cells"}) {
      if (const CaseNode* extra = domain.find(key))
        extra->fail("the image gives the size and the cells; take this out, or use image.refine");
    }
    return read_domain_image(*image, job, grid);
  }
  const CaseNode& size = domain.at("size");
  const std::vector<CaseNode> cells = domain.at("cells").items();
  if (cells.empty() || cells.size() > 3) {
    domain.at("cells").fail(
        fmt::format("expected 1 to 3 counts, not {}; a comma ends a number", cells.size()));
  }
  for (const CaseNode& count : cells) grid.cells.push_back(static_cast<int>(count.integer()));
  for (const CaseNode& length : size.items(dimension_of(grid)))
    grid.size.push_back(length.number());
}

GridSpec read_grid(const Job& job) {
  const CaseNode& root = job.root;
  const CaseNode& domain = root.at("domain");
  GridSpec grid{.cells = {}, .stencil = D1Q3};
  read_cells_and_size(domain, job, grid);
  const int dimension = dimension_of(grid);
  grid.stencil = von_neumann(dimension);
  grid.periodic.assign(dimension, false);
  grid.origin.assign(dimension, 0);
  if (const CaseNode* origin = domain.find("origin")) {
    const Point corner = origin->point(dimension);
    for (int axis = 0; axis < dimension; ++axis) grid.origin[axis] = corner[axis];
  }
  if (const CaseNode* periodic = domain.find("periodic")) {
    for (const CaseNode& axis : periodic->items()) grid.periodic[read_axis(axis, dimension)] = true;
  }
  if (const CaseNode* objective = root.find("parallel.objective"))
    grid.objective = objective_named(objective->word());
  if (const CaseNode* mapping = root.find("parallel.mapping")) grid.mapping = mapping->word();
  if (const CaseNode* dims = root.find("parallel.dims")) {
    for (const CaseNode& extent : dims->items(dimension))
      grid.dims.push_back(static_cast<int>(extent.integer()));
  }
  if (const CaseNode* cuts = root.find("parallel.cuts"); cuts != nullptr && !cuts->children.empty())
    grid.cuts = read_cuts(*cuts, dimension);
  return grid;
}

Key time_key(const Program& program) {
  Form form = takes::keys({
      {"end", takes::positive(), "the time at which to stop, in s", Key::changeable},
      {"steps", takes::count(0), "the step at which to stop", Key::changeable},
  });
  form.keys.insert(form.keys.end(), program.time_keys.begin(), program.time_keys.end());
  return {"time", form, "the run stops at the first of its ends that it meets", Key::required};
}

Until read_stop(const CaseNode& time) {
  const bool can_settle = time.form->find("steady") != nullptr;
  const Until stop{time.number("end"), time.integer("steps"),
                   can_settle ? time.number("steady") : std::nullopt};
  if (stop.steady >= 1) time.at("steady").fail("expected a tolerance below 1, such as 1e-8");
  if (!stop.has_end() && !stop.steady)
    time.fail(can_settle ? "say when to stop: give end, steps or steady"
                         : "say when to stop: give end or steps");
  return stop;
}

const std::vector<std::string>& pictures_of(const Program& program) {
  return program.pictures.empty() ? program.fields : program.pictures;
}

Key output_key(const Program& program) {
  // Before a case has named its fields, any name may be one.
  const bool is_open = program.fields.empty();
  std::vector<std::string> words = pictures_of(program);
  const Form plane = takes::keys({
      {"field", is_open ? takes::text() : takes::word(words),
       is_open ? "by default the first field" : "by default the first of these"},
      {"normal", takes::word({"x", "y", "z"}),
       "in 3-D, the axis across the picture's plane; default `z`"},
      {"at", takes::number(), "where the plane cuts that axis; by default in the middle"},
  });
  words.insert(words.end(), {"true", "false"});
  const Form choice = is_open ? takes::text().or_just(takes::boolean()) : takes::word(words);
  Form form = takes::keys({
      {"every", takes::positive(),
       "seconds between snapshots. There is one at the start, and one at the first step that "
       "reaches each multiple. The last step always has one"},
      {"every_steps", takes::count(1), "steps between snapshots, in place of `every`"},
      {"fields", takes::list(is_open ? takes::text() : takes::word(program.fields)),
       fmt::format("what snapshots hold; by default {}, and nothing with `[]`",
                   is_open ? "all fields" : "those that suit the case")},
      {"precision", takes::word({"double", "float"}),
       "`float` rounds the values in snapshots, which [halves them](files.md#smaller-snapshots)"},
      {"compress", takes::boolean(), "compresses snapshots without loss; default `false`"},
      {"stride", takes::count(1, max_cells_per_axis),
       "snapshots hold every n-th cell along each axis; default 1"},
      {"background", takes::boolean(),
       "snapshots are [written during the next steps](files.md#writing-during-the-steps), from a "
       "copy; default `true`"},
      {"picture", plane.or_just(choice), "a PNG with each snapshot; default `false`"},
      {"history_steps", takes::count(1), "steps between the rows of the history; default 100"},
  });
  form.keys.insert(form.keys.end(), program.output_keys.begin(), program.output_keys.end());
  return {"output", form, "", Key::changeable};
}

std::optional<SlicePlane> read_picture(const CaseNode& picture, const GridSpec& grid,
                                       const std::string& first_field) {
  SlicePlane plane{.field = first_field};
  if (picture.kind == CaseNode::Kind::scalar) {
    const std::string word = picture.word();
    if (word == "false") return std::nullopt;
    return word == "true" ? plane : SlicePlane{.field = word};
  }
  if (const CaseNode* field = picture.find("field")) plane.field = field->word();
  plane.at = picture.number("at");
  const CaseNode* normal = picture.find("normal");
  if (dimension_of(grid) < 3 && (normal != nullptr || plane.at))
    picture.fail("only a 3-D case has planes to choose from; write true");
  if (normal != nullptr) plane.normal = read_axis(*normal, 3);
  if (plane.at) check_inside(picture.at("at"), grid, plane.normal, *plane.at);
  return plane;
}

OutputSettings read_output(const CaseNode& root, const GridSpec& grid, const Program& program) {
  OutputSettings settings{
      root.number("output.every"), root.integer("output.every_steps"), program.fields, {}};
  if (settings.every && settings.every_steps)
    root.at("output.every_steps").fail("give every or every_steps, not both");
  if (const CaseNode* fields = root.find("output.fields")) {
    std::vector<std::string> wanted;
    for (const CaseNode& field : fields->items()) wanted.push_back(field.word());
    std::erase_if(settings.fields,
                  [&](const std::string& name) { return std::ranges::count(wanted, name) == 0; });
  }
  if (const CaseNode* picture = root.find("output.picture"))
    settings.picture = read_picture(*picture, grid, pictures_of(program).front());
  settings.history_steps = root.integer("output.history_steps").value_or(settings.history_steps);
  if (const CaseNode* precision = root.find("output.precision"))
    settings.snapshots.single_precision = precision->word() == "float";
  if (const CaseNode* compress = root.find("output.compress"))
    settings.snapshots.compress = compress->boolean();
  settings.snapshots.stride = static_cast<int>(root.integer("output.stride").value_or(1));
  if (const CaseNode* background = root.find("output.background"))
    settings.in_background = background->boolean();
  return settings;
}

Key checkpoint_key() {
  return {"checkpoint",
          takes::keys({
              {"every_steps", takes::count(1), "steps between checkpoints"},
              {"every_minutes", takes::positive(), "minutes on the clock between them; default 30"},
          }),
          "with this key, the last step has a [checkpoint](restart.md) too", Key::changeable};
}

Key lines_key() {
  const Form line = takes::keys({
      {"from", takes::point(), "in the domain or on its faces", Key::required},
      {"to", takes::point(), "", Key::required},
      {"points", takes::count(2, 100'000), "evenly spaced, with both ends; default 101"},
  });
  return {"lines", takes::named(line),
          "[each](cases.md#lines) writes `line_NAME.csv` at the last step", Key::changeable};
}

/// It must suit a file on any system, and a heading in that file.
void check_line_name(const CaseNode& line, const std::vector<Line>& earlier) {
  constexpr std::size_t longest = 100;
  const bool has_control = std::ranges::any_of(line.key, [](unsigned char c) { return c < ' '; });
  if (has_control || line.key.size() > longest ||
      line.key.find_first_of(R"(/\:*?"<>|,;)") != std::string::npos) {
    line.fail(fmt::format(
        R"(this becomes the name of a file; give at most {} letters, without / \ : * ? " < > | , ;)",
        longest));
  }
  for (const Line& other : earlier) {
    if (line.is(other.name))
      line.fail(
          fmt::format("only its letter case tells this from '{}', which is not enough for "
                      "the name of a file; choose another",
                      other.name));
  }
}

Line read_line(const CaseNode& node, const GridSpec& grid) {
  const Point from = read_point_inside(node.at("from"), grid);
  const Point to = read_point_inside(node.at("to"), grid);
  if (from == to) node.fail("from and to are the same point; for one point, use probes");
  Line line{node.key, std::vector<Point>(node.integer("points").value_or(101))};
  for (std::size_t i = 0; i < line.points.size(); ++i) {
    const double share = static_cast<double>(i) / static_cast<double>(line.points.size() - 1);
    for (int axis = 0; axis < 3; ++axis)
      line.points[i][axis] = std::lerp(from[axis], to[axis], share);
  }
  return line;
}

bool declares(const Program& program, const std::string& key) {
  return std::ranges::count(program.keys, key, &Key::name) > 0;
}

void check_names(const Form& form) {
  for (const Key& key : form.keys) {
    if (form.find(key.name) != &key || key.name.find('.') != std::string::npos)
      throw Error(fmt::format("the program's key '{}' must be new, in lower case and without a dot",
                              key.name));
    check_names(key.form);
  }
  for (const Form& item : form.item) check_names(item);
}

}  // namespace

Form form_of(const Program& program) {
  if (program.fields.empty() && !program.fields_of)
    throw Error("the program must name its fields in Program::fields");
  Form form = takes::keys({domain_key()});
  form.keys.insert(form.keys.end(), program.keys.begin(), program.keys.end());
  form.keys.insert(
      form.keys.end(),
      {time_key(program),
       {"probes", takes::named(takes::point()),
        "points in the domain or on its faces, whose values the results have", Key::changeable},
       output_key(program),
       checkpoint_key(),
       parallel_key()});
  for (const Key& key : {lines_key(), parameters_key(), tables_key()}) {
    if (!declares(program, key.name)) form.keys.push_back(key);
  }
  check_names(form);
  return form;
}

const CaseNode* find_shared(const Job& job, const std::string& key) {
  return declares(job.program, key) ? nullptr : job.root.find(key);
}

void read_shared_keys(Job& job) {
  const CaseNode& root = job.root;
  if (job.program.fields.empty()) root.fail("the case has no fields; give at least one");
  job.grid = read_grid(job);
  job.stop = read_stop(root.at("time"));
  if (const CaseNode* probes = root.find("probes")) {
    for (const CaseNode& probe : probes->entries())
      job.probes.push_back({probe.key, read_point_inside(probe, job.grid)});
  }
  if (const CaseNode* lines = find_shared(job, "lines")) {
    for (const CaseNode& line : lines->entries()) {
      check_line_name(line, job.lines);
      job.lines.push_back(read_line(line, job.grid));
    }
  }
  job.output = read_output(root, job.grid, job.program);
  job.checkpoints = {root.integer("checkpoint.every_steps"),
                     root.number("checkpoint.every_minutes")};
}

std::map<Face, const CaseNode*> read_walls(const CaseNode* faces, const GridSpec& grid) {
  std::map<Face, const CaseNode*> walls;
  if (faces == nullptr) return walls;
  for (int index = 0; index < 6; ++index) {
    const auto face = static_cast<Face>(index);
    const int axis = axis_of(face);
    const CaseNode* named = faces->find(name_of(face));
    if (axis < dimension_of(grid) && !grid.periodic[axis]) {
      const CaseNode* entry = named != nullptr ? named : faces->find("default");
      if (entry != nullptr) walls[face] = entry;
    } else if (named != nullptr) {
      named->fail(fmt::format("there is no such face, as the domain {} {}; take this entry out",
                              axis < dimension_of(grid) ? "is periodic in" : "has no axis",
                              "xyz"[axis]));
    }
  }
  return walls;
}

std::string Job::in_keys(std::string text) const {
  // Backwards, so that a name comes before the names that it begins with.
  std::map<std::string, std::string, std::greater<>> keys(program.settings.begin(),
                                                          program.settings.end());
  keys.insert({{"cells", "domain.cells"},
               {"size", "domain.size"},
               {"origin", "domain.origin"},
               {"dims", "parallel.dims"},
               {"cuts", "parallel.cuts"},
               {"mapping", "parallel.mapping"},
               {"GridSpec::", "domain."},
               {"end", "time.end"},
               {"Until", "time"},
               {"Until::", "time."}});
  if (keys.contains(text)) return keys[text];
  for (const auto& [name, key] : keys) {
    if (name.find_first_of(":{") == std::string::npos) continue;
    for (auto at = text.find(name); at != std::string::npos; at = text.find(name, at + key.size()))
      text.replace(at, name.size(), key);
  }
  return text;
}

void rethrow_located(const Job& job, const Error& error) {
  const std::string message = job.in_keys(error.what());
  const auto* of_input = dynamic_cast<const InputError*>(&error);
  if (of_input == nullptr) throw Error(message);
  if (of_input->setting().empty()) throw InputError(message);
  job.root.nearest(job.in_keys(of_input->setting())).fail(message);
}

}  // namespace cartwright::driver
