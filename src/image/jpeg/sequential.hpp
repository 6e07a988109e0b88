#pragma once

#include "image/files/file_range.hpp"
#include "image/jpeg/scans.hpp"

namespace crosswarp::image::jpeg {

/// Appends the same image, coefficient for coefficient, as a sequential JPEG.
///
/// libjpeg decodes a progressive file scan after scan, and so holds all of its coefficients. But
/// each scan runs from the top down, so decoding them side by side needs only one row of blocks.
void write_as_sequential(const FileRange& file, const Progression& image, FileRange& output);

}  // namespace crosswarp::image::jpeg
