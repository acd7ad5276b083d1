#include <cartwright/io/series.hpp>

#include <cartwright/detail/plan_race.hpp>
#include <cartwright/error.hpp>
#include <cartwright/files.hpp>
#include <cartwright/text.hpp>

#include "hdf5_file.hpp"
#include "snapshot_contents.hpp"
#include "snapshot_write.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdio>
#include <exception>

namespace cartwright {
namespace {

// Rewriting the list for every snapshot would take time in the square of their number.
constexpr std::size_t entries_per_unlisted = 64;

constexpr std::string_view list_beginning =
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
    "<Xdmf Version=\"2.0\">\n"
    "  <Domain>\n"
    "    <Grid Name=\"series\" GridType=\"Collection\" CollectionType=\"Temporal\">\n";

void warn_of_series(const std::string& text) {
  std::fputs(fmt::format("cartwright: warning: {}\n", text).c_str(), stderr);
}

/// Of a file with the name of one of the snapshots.
std::optional<std::int64_t> step_named(const SnapshotSeries& series,
                                       const std::filesystem::path& file) {
  const std::string stem = file.stem();
  const auto step = parse_integer(stem.substr(stem.rfind('_') + 1));
  return step && series.path_of(*step).filename() == file.filename() ? step : std::nullopt;
}

/// Throws an InputError unless a series wrote the file for `step`.
detail::SnapshotContents read_snapshot_of(std::int64_t step, const Communicator& alone,
                                          const std::filesystem::path& file) {
  detail::SnapshotContents contents = detail::read_contents(alone, file);
  if (contents.is_ours && contents.moment.step == step) return contents;
  throw InputError(fmt::format("'{}' is no snapshot of step {}", file.string(), step));
}

const char* number_type(detail::ScalarType type) {
  using Kind = detail::ScalarType::Kind;
  if (type.kind == Kind::floating) return "Float";
  if (type.kind == Kind::signed_integer) return type.bytes == 1 ? "Char" : "Int";
  return type.bytes == 1 ? "UChar" : "UInt";
}

std::string data_item(const std::vector<hsize_t>& shape, detail::ScalarType type,
                      const std::string& location) {
  return fmt::format(
      R"(<DataItem Dimensions="{}" NumberType="{}" Precision="{}" Format="HDF">{}</DataItem>)",
      fmt::join(shape, " "), number_type(type), std::min(type.bytes, 8), xml_escaped(location));
}

std::string describe(const std::string& file, detail::SnapshotContents contents) {
  auto& [moment, domain, fields, is_ours, stride] = contents;
  // A snapshot does not keep the order of writing. Viewers show the first, which should be no mask.
  std::ranges::sort(fields, {}, [](const detail::SnapshotContents::Entry& field) {
    return std::pair(field.type.kind != detail::ScalarType::Kind::floating, field.name);
  });
  std::string text = fmt::format(
      "      <Grid Name=\"step {}\" GridType=\"Uniform\">\n"
      "        <Time Value=\"{}\"/>\n"
      "        <Topology TopologyType=\"3DRectMesh\" Dimensions=\"{} {} {}\"/>\n"
      "        <Geometry GeometryType=\"VXVYVZ\">\n",
      moment.step, moment.time, domain.end.z + 1, domain.end.y + 1, domain.end.x + 1);
  for (int axis = 0; axis < 3; ++axis) {
    text += fmt::format(
        "          {}\n",
        data_item({static_cast<hsize_t>(domain.end[axis]) + 1}, detail::scalar_type<double>,
                  fmt::format("{}:{}/{}", file, detail::own_group, "xyz"[axis])));
  }
  text += "        </Geometry>\n";
  for (const auto& [name, type, components] : fields) {
    text += fmt::format(
        "        <Attribute Name=\"{}\" AttributeType=\"{}\" Center=\"Cell\">\n"
        "          {}\n"
        "        </Attribute>\n",
        xml_escaped(name),
        components == 1   ? "Scalar"
        : components == 3 ? "Vector"
                          : "Matrix",
        data_item(detail::dataset_shape(domain, components), type,
                  fmt::format("{}:{}/{}", file, detail::cell_data_group, name)));
  }
  return text + "      </Grid>\n";
}

std::string describe(const std::string& file, const detail::SnapshotPlan& plan) {
  detail::SnapshotContents contents{plan.moment, plan.domain, {}};
  for (const detail::StoredArray& array : plan.arrays) {
    if (array.at == At::centers) contents.fields.push_back({array.name, array.type, array.numbers});
  }
  return describe(file, contents);
}

void write_list(const std::filesystem::path& path,
                const std::map<std::int64_t, std::string>& entries) {
  std::string list(list_beginning);
  for (const auto& [step, entry] : entries) list += entry;
  replace_file(path, list + "    </Grid>\n  </Domain>\n</Xdmf>\n");
}

}  // namespace

struct SnapshotSeries::UnderWay {
  std::int64_t step = 0;
  std::string entry;  // on the first rank
  bool writes_list = false;
  std::unique_ptr<detail::SnapshotWrite> write;
};

SnapshotSeries::SnapshotSeries(std::filesystem::path folder, std::string name,
                               const SnapshotOptions& options)
    : folder_(std::move(folder)), name_(std::move(name)), options_(options) {
  if (name_.empty() || name_.find_first_of("/:") != std::string::npos) {
    throw InputError(fmt::format("a series needs a name without '/' or ':', not '{}'", name_));
  }
  // Now, and not at the end of a long run.
  detail::check_options(options_);
  detail::check_path_length(partial_path(path_of(0)), path_of(0));
}

SnapshotSeries::~SnapshotSeries() {
  const auto flush_or_warn = [&] {
    try {
      flush();
    } catch (const Error& error) {
      warn_of_series(error.what());
    }
  };
  try {
    // An exception may be this rank's alone, and the others would then never join in.
    if (std::uncaught_exceptions() <= exceptions_at_start_) wait();
  } catch (...) {
    flush_or_warn();
    std::terminate();  // the Environment prints the failure once, and exits with its status
  }
  under_way_.reset();
  flush_or_warn();
}

void SnapshotSeries::flush() {
  if (under_way_ && under_way_->writes_list) return;
  if (std::exchange(unlisted_, 0) > 0) write_list(folder_ / (name_ + ".xmf"), entries_);
}

void SnapshotSeries::resume(const Communicator& comm, std::int64_t step) {
  wait();
  const Communicator alone = comm.split(comm.rank());
  comm.fail_together([&] {
    if (comm.rank() != 0) return;
    entries_.clear();
    std::vector<std::filesystem::path> outdated{folder_ / (name_ + ".xmf")};
    int with_other_cells = 0;
    std::error_code missing;
    for (const auto& entry : std::filesystem::directory_iterator(folder_ / ".", missing)) {
      const auto own = step_named(*this, entry.path());
      if (!own) continue;
      if (*own > step) {
        outdated.push_back(path_of(*own));
        continue;
      }
      try {
        const detail::SnapshotContents contents = read_snapshot_of(*own, alone, path_of(*own));
        if (contents.stride == options_.stride) {
          entries_[*own] = describe(entry.path().filename(), contents);
        } else {
          ++with_other_cells;
        }
      } catch (const InputError& error) {
        warn_of_series(fmt::format("{}; the series leaves it out", error.what()));
      }
    }
    if (with_other_cells >
        0) {  // ParaView's older reader would show all with the first one's cells
      warn_of_series(fmt::format(
          "{}.xmf leaves out {} earlier snapshots, whose stride is not {}; their files stay", name_,
          with_other_cells, options_.stride));
    }
    for (const std::filesystem::path& path : outdated) {
      if (recognizes(alone, path)) std::filesystem::remove(path, missing);
    }
    unlisted_ = entries_.size();
    flush();
  });
}

bool SnapshotSeries::recognizes(const Communicator& alone,
                                const std::filesystem::path& file) const {
  if (file.filename() == name_ + ".xmf")
    return first_bytes(file, list_beginning.size()) == list_beginning;
  const auto step = step_named(*this, file);
  try {
    if (step) read_snapshot_of(*step, alone, file);
  } catch (const InputError&) {
    return false;
  }
  return step.has_value();
}

std::filesystem::path SnapshotSeries::path_of(std::int64_t step) const {
  return folder_ / fmt::format("{}_{:08}.hdf", name_, step);
}

std::filesystem::path SnapshotSeries::write(const std::vector<FieldSource>& fields,
                                            const Moment& moment) {
  begin(fields, moment, /*in_background=*/false);
  wait();
  return path_of(moment.step);
}

void SnapshotSeries::start(const std::vector<FieldSource>& fields, const Moment& moment) {
  int level = MPI_THREAD_SINGLE;
  MPI_Query_thread(&level);
  const bool may_have_threads = level >= MPI_THREAD_FUNNELED;
  begin(fields, moment, may_have_threads);
  if (!may_have_threads) wait();
}

bool SnapshotSeries::test() { return complete(/*waits=*/false); }

void SnapshotSeries::wait() { complete(/*waits=*/true); }

double SnapshotSeries::bytes_per_rank(const std::vector<FieldSource>& fields) const {
  double bytes = 0;
  for (const detail::StoredArray& array : detail::plan_snapshot(fields, {}, options_).arrays)
    bytes += static_cast<double>(array.domain.size() * array.cell_bytes());
  const Grid& grid = fields.front().grid();
  const double share = static_cast<double>(detail::largest_block(grid).size()) /
                       static_cast<double>(grid.domain().size());
  return (options_.compress ? 2 : 1) * bytes * share;
}

void SnapshotSeries::begin(const std::vector<FieldSource>& fields, const Moment& moment,
                           bool in_background) {
  wait();
  detail::SnapshotPlan plan = detail::plan_snapshot(fields, moment, options_);
  const Communicator& comm = fields.front().grid().comm();
  comm.fail_together([&] {
    std::error_code failure;
    if (comm.rank() == 0 && !folder_.empty()) std::filesystem::create_directories(folder_, failure);
    if (!failure) return;
    throw Error(
        fmt::format("cannot make the folder '{}': {}", folder_.string(), failure.message()));
  });
  auto snapshot = std::make_unique<UnderWay>();
  snapshot->step = moment.step;
  std::function<void()> update_list;
  if (comm.rank() == 0) {
    snapshot->entry = describe(path_of(moment.step).filename(), plan);
    snapshot->writes_list = unlisted_ >= (entries_.size() + 1) / entries_per_unlisted;
  }
  if (snapshot->writes_list) {
    std::map<std::int64_t, std::string> entries = entries_;
    entries[moment.step] = snapshot->entry;
    update_list = [path = folder_ / (name_ + ".xmf"), all = std::move(entries)] {
      write_list(path, all);
    };
  }
  snapshot->write = std::make_unique<detail::SnapshotWrite>(
      path_of(moment.step), std::move(plan), fields, in_background ? &copies_ : nullptr,
      std::move(update_list));
  under_way_ = std::move(snapshot);
  exceptions_at_start_ = std::uncaught_exceptions();
}

bool SnapshotSeries::complete(bool waits) {
  if (!under_way_) return true;
  std::unique_ptr<UnderWay> snapshot = std::move(under_way_);  // so that a failure drops it
  if (!snapshot->write->complete(waits)) {
    under_way_ = std::move(snapshot);
    return false;
  }
  if (snapshot->entry.empty()) return true;
  entries_[snapshot->step] = std::move(snapshot->entry);
  unlisted_ = snapshot->writes_list ? 0 : unlisted_ + 1;
  return true;
}

}  // namespace cartwright
