#pragma once

#include "image/vips/library.hpp"

namespace crosswarp::image {

/// Copies the colour profile, EXIF, XMP, IPTC and comments, but not what the processing has made
/// untrue: the orientation, the thumbnail, and a profile of another colour model.
void copy_metadata(vips::Image* from, vips::Image* to);

}  // namespace crosswarp::image
