// EXIF's orientations, numbered 1 to 8.
#pragma once

#include <memory>

#include "image/files/file_range.hpp"
#include "image/layout.hpp"

namespace crosswarp::image {

inline bool swaps_axes(int orientation) { return orientation >= 5; }

/// Copies all of `stored` to `scratch`, and gives the rows of the upright image from there.
std::unique_ptr<RowSource> turn_upright(RowSource& stored, const Layout& stored_layout,
                                        int orientation, FileRange scratch);

}  // namespace crosswarp::image
