#include "stencil/initial_file.hpp"

#include <cartwright/error.hpp>
#include <cartwright/grid/sweep.hpp>
#include <cartwright/io/arrays.hpp>
#include <cartwright/io/hdf5.hpp>
#include <cartwright/text.hpp>

#include <fmt/format.h>

namespace cartwright::app {
namespace {

void read_image(const std::filesystem::path& path, const Field<double>& field) {
  const Grid& grid = field.grid();
  const Box box = grid.owned();
  const Kokkos::View<double*> values("cartwright::stencil::image", box.size());
  const auto on_host = Kokkos::create_mirror_view(values);
  grid.comm().fail_together([&] {
    const Image image = Image::open(path);
    const Voxel voxels = image.extents();
    const Cell cells = grid.domain().end;
    if (voxels != Voxel{cells.x, cells.y, cells.z}) {
      throw InputError(
          fmt::format("the image '{}' is {} and the grid {}; give domain.cells the image's size",
                      path.string(), format_extents(std::span(voxels).first(image.dimension())),
                      format_extents(grid.decomposition().cells())));
    }
    image.read({box.begin.x, box.begin.y, box.begin.z}, {box.end.x, box.end.y, box.end.z},
               std::span(on_host.data(), on_host.size()));
  });
  Kokkos::deep_copy(values, on_host);
  sweep(
      field, KOKKOS_LAMBDA(Near<double> own) { return values(index_in(box, own.cell())); },
      pointwise(field));
}

}  // namespace

void read_initial_file(const driver::Job& job, const driver::CaseNode& source,
                       const Field<double>& field) {
  const driver::CaseNode& file = source.at("file");
  const std::filesystem::path path = job.path_of(file);
  const std::string ending = lowercase(path.extension().string());
  const bool is_hdf5 = ending == ".hdf" || ending == ".h5" || ending == ".hdf5";
  const driver::CaseNode* dataset = source.find("dataset");
  if (dataset != nullptr && !is_hdf5)
    dataset->fail("only a file that ends in .hdf, .h5 or .hdf5 has datasets; take this out");
  if (ending == ".csv" || ending == ".txt" || ending == ".dat") {
    file.fail(
        "a text file cannot give the cells their values; name two columns under tables and write a "
        "formula such as profile(x), or save an array with numpy.save");
  }
  const std::string name = dataset != nullptr ? dataset->name() : field.name();
  try {
    if (ending == ".hdf" && name.find('/') == std::string::npos) {
      read_hdf5(path, field, name);
    } else if (is_hdf5) {
      read_dataset(path, name, field);
    } else if (ending == ".npy") {
      read_npy(path, field);
    } else {
      read_image(path, field);
    }
  } catch (const InputError& error) {
    file.fail(error.what());
  }
}

}  // namespace cartwright::app
