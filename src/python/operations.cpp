#include "python/operations.hpp"

#include <nanobind/stl/string_view.h>

#include "crosswarp/expression.hpp"
#include "ops/index_map_part.hpp"
#include "python/inputs.hpp"
#include "python/numpy.hpp"
#include "python/values.hpp"

namespace crosswarp::python {
namespace {

using Value = decltype(Operand::value);

/// NumPy's float64 is a Python float too, but it has a dtype of its own.
bool is_weak_number(nb::handle object) {
  if (PyFloat_CheckExact(object.ptr()) || PyLong_Check(object.ptr())) return true;
  return is_number(object) && (PyComplex_Check(object.ptr()) || !nb::hasattr(object, "dtype"));
}

/// Lists and numbers get NumPy's dtypes.
Array array_from(Inputs& inputs, nb::handle object, const Subject& subject) {
  Array array = inputs.convert(object, subject);
  if (!is_list_or_tuple(object) && !is_number(object)) return array;
  if (array.dtype() == Dtype::int32) return array.astype(Dtype::int64);
  return array.dtype() == Dtype::float32 ? array_of_numbers(object, subject, Dtype::float64)
                                         : array;
}

Value value_from(Inputs& inputs, nb::handle object, const Subject& subject) {
  if (is_weak_number(object)) return scalar_from(object, subject, Dtype::float64);
  return array_from(inputs, object, subject);
}

/// An array that keeps its object, and whatever lends that object's memory.
Array kept_array(nb::handle object, const Subject& subject) {
  struct Keeper {
    nb::object source;
    Inputs inputs;
    std::optional<Array> array;
  };
  const std::shared_ptr<Keeper> keeper(new Keeper{nb::borrow(object), {}, {}}, [](Keeper* ended) {
    if (!Py_IsInitialized()) return;
    const nb::gil_scoped_acquire gil;
    delete ended;
  });
  const Array& array = keeper->array.emplace(array_from(keeper->inputs, object, subject));
  return Array::view(array.data(), array.shape(), array.dtype(),
                     {.strides = array.strides(),
                      .owner = keeper,
                      .read_only = array.is_read_only(),
                      .device = std::string(array.device())});
}

/// The arguments that every operation has, and its result.
class OperationCall {
 public:
  OperationCall(std::string_view name, nb::handle out, nb::handle dtype, nb::handle device)
      : name_(name), out_(out), dtype_(dtype), device_(device) {}

  Subject subject(std::string_view role) const { return {name_, role}; }

  std::vector<Operand> operands(const nb::dict& named) {
    std::vector<Operand> operands;
    operands.reserve(named.size());
    for (const auto [key, object] : named) {
      const std::string_view name = text_from(key, subject("an operand's name"));
      operands.push_back(
          {std::string(name), value_from(inputs_, object, {name_, "operand", name})});
    }
    return operands;
  }

  void give_result_like(nb::handle array) {
    if (!array.is_none()) inputs_.convert(array, subject("operand"));
  }

  template <class Options, class Run>
  nb::object run(Options options, const Run& operation) {
    if (!out_.is_none()) {
      const bool is_array = numpy::is_array(out_) || nb::hasattr(out_, "__dlpack__") ||
                            (!is_list_or_tuple(out_) && nb::hasattr(out_, "__setitem__"));
      if (!is_array) subject("out").refuse("an array", out_);
      options.out = inputs_.convert(out_, subject("out"));
    }
    if (!dtype_.is_none()) options.dtype = dtype_from(dtype_, subject("dtype"));
    if (!device_.is_none()) options.device = text_from(device_, subject("device"));
    Array result = [&] {
      ReleasedGil released;
      options.poll = released.signal_poll();
      return operation(options);
    }();
    if (out_.is_none()) return inputs_.result(std::move(result), subject("the result"));
    inputs_.note_written(out_, subject("out"));
    return nb::borrow(out_);
  }

  /// An integer or a sequence of them.
  Shape integers(nb::handle given, std::string_view role) const {
    if (is_list_or_tuple(given)) return shape_from(given, subject(role));
    return {integer_from(given, subject(role))};
  }

  IndexMapOptions index_options(nb::handle shape, nb::handle indices, nb::handle edge) const {
    IndexMapOptions options{.edge = edge_named(text_from(edge, subject("edge")))};
    if (!shape.is_none()) options.shape = integers(shape, "shape");
    if (!indices.is_none()) options.indices = text_from(indices, subject("indices"));
    return options;
  }

  ReduceOptions reduce_options(nb::handle axis, nb::handle keepdims) const {
    ReduceOptions options{.keepdims = flag_from(keepdims, subject("keepdims"))};
    if (!axis.is_none()) options.axis = integers(axis, "axis");
    return options;
  }

 private:
  std::string_view name_;
  nb::handle out_, dtype_, device_;
  Inputs inputs_;
};

nb::object run_map(nb::handle expression, const nb::dict& named, nb::handle out, nb::handle dtype,
                   nb::handle device) {
  OperationCall call("map", out, dtype, device);
  const std::string_view text = text_from(expression, call.subject("the expression"));
  const std::vector<Operand> operands = call.operands(named);
  return call.run(MapOptions(),
                  [&](const MapOptions& options) { return map(text, operands, options); });
}

nb::object run_index_map(nb::handle expression, const nb::dict& named, nb::handle shape,
                         nb::handle indices, nb::handle edge, nb::handle out, nb::handle dtype,
                         nb::handle device) {
  OperationCall call("index_map", out, dtype, device);
  const std::string_view text = text_from(expression, call.subject("the expression"));
  const std::vector<Operand> operands = call.operands(named);
  return call.run(call.index_options(shape, indices, edge), [&](const IndexMapOptions& options) {
    return index_map(text, operands, options);
  });
}

/// For each array that is read by index: None, or a list of (axis, index or None, offset).
nb::dict index_map_reads(std::string_view expression, const nb::dict& named, nb::handle shape,
                         nb::handle indices) {
  OperationCall call("index_map", Py_None, Py_None, Py_None);
  nb::dict reads;
  for (const auto& [name, stencil] :
       ops::index_map_reads(expression, call.operands(named),
                            call.index_options(shape, indices, nb::str("clamp")))) {
    nb::list reaches;
    for (const ops::Reach& reach : stencil.value_or(ops::Stencil())) {
      reaches.append(nb::make_tuple(reach.axis, reach.index ? nb::cast(*reach.index) : nb::none(),
                                    reach.constant));
    }
    reads[name.c_str()] = stencil ? nb::object(reaches) : nb::none();
  }
  return reads;
}

/// `windows` has an (origin, whole shape) for each array of which only a part is given.
nb::object run_index_map_part(std::string_view expression, const nb::dict& named, nb::handle dtype,
                              nb::handle device, nb::handle shape, nb::handle indices,
                              nb::handle edge, nb::handle place, const nb::dict& windows) {
  OperationCall call("index_map", Py_None, dtype, device);
  const std::vector<Operand> operands = call.operands(named);
  const auto window_from = [&](nb::handle pair) {
    return ops::Window{call.integers(pair[0], "origin"), call.integers(pair[1], "shape")};
  };
  ops::Part part{window_from(place), {}};
  for (const auto [name, pair] : windows) part.arrays[nb::str(name).c_str()] = window_from(pair);
  return call.run(call.index_options(shape, indices, edge), [&](const IndexMapOptions& options) {
    return ops::index_map_part(expression, operands, options, part);
  });
}

nb::object run_map_reduce(nb::handle expression, nb::handle name, const nb::dict& named,
                          nb::handle axis, nb::handle keepdims, nb::handle out, nb::handle dtype,
                          nb::handle device) {
  OperationCall call("map_reduce", out, dtype, device);
  const std::string_view text = text_from(expression, call.subject("the expression"));
  const Reduction reduction = reduction_named(text_from(name, call.subject("the reduction")));
  const std::vector<Operand> operands = call.operands(named);
  return call.run(call.reduce_options(axis, keepdims), [&](const ReduceOptions& options) {
    return map_reduce(text, reduction, operands, options);
  });
}

Expression expression_from(nb::handle object, std::string_view function) {
  if (nb::isinstance<Expression>(object)) return nb::cast<Expression>(object);
  if (nb::isinstance<Array>(object) && nb::inst_ready(object)) return nb::cast<Array>(object);
  const Subject subject{function, "an argument"};
  if (is_weak_number(object)) return scalar_from(object, subject, Dtype::float64);
  return kept_array(object, subject);
}

Expression step(std::string_view function, const nb::list& objects) {
  std::vector<Expression> arguments;
  for (const nb::handle object : objects) arguments.push_back(expression_from(object, function));
  return Expression::call(function, arguments);
}

nb::object evaluate(const Expression& self, nb::handle like, nb::handle out, nb::handle dtype,
                    nb::handle device) {
  OperationCall call("eval", out, dtype, device);
  call.give_result_like(like);
  return call.run(MapOptions(), [&](const MapOptions& options) { return self.eval(options); });
}

nb::object reduce(const Expression& self, std::string_view name, nb::handle like, nb::handle axis,
                  nb::handle keepdims, nb::handle out, nb::handle dtype, nb::handle device) {
  OperationCall call(name, out, dtype, device);
  call.give_result_like(like);
  return call.run(call.reduce_options(axis, keepdims), [&](const ReduceOptions& options) {
    return self.reduce(reduction_named(name), options);
  });
}

}  // namespace

void add_operations(nb::module_& module) {
  // Whatever the user gave, None included, is checked here and not by nanobind.
  const auto any = nb::arg().none();
  module.def("map", run_map, any, any, any, any, any);
  module.def("index_map", run_index_map, any, any, any, any, any, any, any, any);
  module.def("index_map_reads", index_map_reads, any, any, any, any);
  module.def("index_map_part", run_index_map_part, any, any, any, any, any, any, any, any, any);
  module.def("map_reduce", run_map_reduce, any, any, any, any, any, any, any, any);
  module.def(
      "asarray", [](nb::handle object) { return kept_array(object, {"asarray", "the argument"}); },
      any);
  module.def("step", step);
  module.def(
      "cast",
      [](nb::handle object, nb::handle dtype) {
        return expression_from(object, "astype").astype(dtype_from(dtype, {"astype", "dtype"}));
      },
      any, any);
  nb::class_<Expression>(module, "Expression")
      .def_prop_ro("shape", [](const Expression& self) { return tuple_of(self.shape()); })
      .def_prop_ro("dtype", [](const Expression& self) { return name_of(self.dtype()); })
      .def("eval", evaluate, any, any, any, any)
      .def("reduce", reduce, any, any, any, any, any, any, any);
}

}  // namespace crosswarp::python
