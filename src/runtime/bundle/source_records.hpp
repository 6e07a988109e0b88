// A source as a bundle's records. Every later release reads these, and compiles from them.
#pragma once

#include "core/source.hpp"
#include "runtime/bundle/container.hpp"

namespace crosswarp::bundle {

/// The source must carry its headers.
void add_source(RecordWriter& records, const Source& source);

Source source_in(const Records& records);

}  // namespace crosswarp::bundle
