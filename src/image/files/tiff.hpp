// What libvips does not tell about a TIFF file.
#pragma once

#include "image/files/file_range.hpp"

namespace crosswarp::image {

/// Throws Error for the colour models whose samples libvips would pass off as RGB. It has read the
/// page's header first.
void check_tiff_colours(const FileRange& file, int page);

}  // namespace crosswarp::image
