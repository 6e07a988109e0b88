#pragma once

#include <vector>

#include "crosswarp/body_kernel.hpp"
#include "python/borrowed_arrays.hpp"

namespace crosswarp::python {

/// Converts a call's inputs, and gives its results the kind of the first array among them, or of
/// the first that is on a card. The arrays are good for as long as it and their objects live.
class Inputs {
 public:
  /// Also takes numbers and nested lists, which get MLX's dtypes.
  Array convert(nb::handle object, const Subject& subject);

  /// To call once the object's array has been written.
  void note_written(nb::handle object, const Subject& subject) const;

  /// The results, if the library cannot adopt our memory and so lends its own to the call.
  nb::object lend_outputs(BodyCall& body_call, const Subject& subject);

  nb::object result(Array array, const Subject& subject) const;

 private:
  std::vector<BorrowedArray> loans_;
  bool has_card_array_ = false;
  nb::handle first_;
  nb::handle library_ = Py_None;
};

}  // namespace crosswarp::python
