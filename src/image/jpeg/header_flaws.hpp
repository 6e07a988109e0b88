#pragma once

#include <vector>

#include "image/files/file_range.hpp"

namespace crosswarp::image::jpeg {

/// Mends the flaws in a header that cameras write, and that libjpeg warns of and lets pass. It
/// tells only of a file's first warning, so they would hide damage to the pixels.
std::vector<Patch> header_patches(const FileRange& file);

}  // namespace crosswarp::image::jpeg
