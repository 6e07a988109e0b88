// The transcoder of progressive JPEG files, without the libjpeg that reads their headers first.
#include "fuzz/harness.hpp"
#include "image/jpeg/header_flaws.hpp"
#include "image/jpeg/sequential.hpp"

namespace crosswarp::fuzz {
namespace {

using namespace image;

constexpr int most_units = 1000;  // To keep a run short.

Inputs jpeg_seeds() {
  return {contents_of(SEEDS "/colour.jpg"), contents_of(SEEDS "/grey_with_restarts.jpg")};
}

void parse_jpeg(std::string_view input) {
  const FileRange file(temporary_file(input), "seed.jpg", input.size());
  for (const Patch& patch : jpeg::header_patches(file)) {
    require(patch.start <= patch.end && patch.end <= input.size(), "a patch is inside the file");
  }
  const std::optional<jpeg::Progression> image = jpeg::read_progression(file);
  if (!image || image->unit_rows * image->unit_columns > most_units) throw Error("passed over");
  FileRange output(temporary_file(""), "sequential.jpg");
  jpeg::write_as_sequential(file, *image, output);
  require(output.read(output.size() - 2, 2) == "\xff\xd9", "the output is a whole file");
}

}  // namespace

const Harness jpeg_harness{"jpeg", jpeg_seeds, parse_jpeg};

}  // namespace crosswarp::fuzz
