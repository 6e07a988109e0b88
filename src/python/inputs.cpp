#include "python/inputs.hpp"

#include <nanobind/stl/string_view.h>

#include "python/numpy.hpp"
#include "python/values.hpp"
#include "runtime/arrays/transfer.hpp"

namespace crosswarp::python {
namespace {

/// A scalar of NumPy's keeps its dtype.
Array from_scalar(nb::handle object, const Subject& subject) {
  const nb::object number = subject.call(helpers().number_of, {object});
  if (!is_number(number)) subject.refuse("an array, a number or a list", object);
  const nb::object dtype = nb::getattr(object, "dtype", nb::none());
  if (dtype.is_none()) return array_of_numbers(number, subject);
  return array_of_numbers(number, subject, dtype_from(dtype, subject));
}

}  // namespace

Array Inputs::convert(nb::handle object, const Subject& subject) {
  if (numpy::is_array(object)) {
    if (std::optional<Array> array = numpy::view(object)) {
      if (!first_) first_ = object;
      return std::move(*array);
    }
  } else if (is_number(object) || is_list_or_tuple(object)) {
    return array_of_numbers(object, subject);
  }
  const BorrowedArray& borrowed = loans_.emplace_back(borrow_array(object, subject));
  if (!borrowed.array) return from_scalar(object, subject);
  if (borrowed.record_bytes != 0) subject.refuse("an array of numbers", object);
  const bool is_first_on_card = !has_card_array_ && !is_on_host(*borrowed.array);
  if (!first_ || is_first_on_card) {
    has_card_array_ = is_first_on_card;
    first_ = object;
    library_ = borrowed.library;
  }
  return *borrowed.array;
}

void Inputs::note_written(nb::handle object, const Subject& subject) const {
  for (auto loan = loans_.rbegin(); loan != loans_.rend(); ++loan) {
    if (!loan->source.is(object)) continue;
    if (!loan->after_write.is_none()) subject.call(loan->after_write);
    return;
  }
}

nb::object Inputs::lend_outputs(BodyCall& body_call, const Subject& subject) {
  if (library_.is_none() || body_call.output_shapes.size() != body_call.output_dtypes.size()) {
    return nb::none();
  }
  nb::list wanted;
  for (std::size_t i = 0; i < body_call.output_shapes.size(); ++i) {
    const Dtype dtype = body_call.output_dtypes[i];
    wanted.append(
        nb::make_tuple(tuple_of(body_call.output_shapes[i]), name_of(dtype), size_of(dtype)));
  }
  nb::object results = subject.call(helpers().allocate_results, {library_, wanted});
  if (results.is_none()) return results;
  for (const nb::handle lent : results) {
    body_call.outputs.push_back(*loans_.emplace_back(borrow_array(lent, subject)).array);
  }
  return results;
}

nb::object Inputs::result(Array array, const Subject& subject) const {
  try {
    if (first_ && numpy::is_array(first_)) return numpy::wrap(std::move(array));
    nb::object own = nb::cast(std::move(array));
    return library_.is_none() ? own : call(library_, {own});
  } catch (const nb::python_error& error) {
    subject.blame(error);
  }
}

}  // namespace crosswarp::python
