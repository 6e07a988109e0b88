#include "python/scatter.hpp"

#include <nanobind/stl/string_view.h>

#include "crosswarp/scatter.hpp"
#include "python/inputs.hpp"
#include "python/values.hpp"

namespace crosswarp::python {
namespace {

using namespace nb::literals;

class Operands {
 public:
  explicit Operands(std::string_view function) : function_(function) {}

  Array target(nb::handle y) {
    if (!is_array(y)) subject("y").refuse("an array", y);
    return inputs_.convert(y, subject("y"));
  }

  Array indices(nb::handle refs) { return inputs_.convert(refs, subject("refs")); }

  Refs indices_or_plan(nb::handle refs) {
    if (nb::isinstance<ScatterPlan>(refs)) return nb::cast<ScatterPlan>(refs);
    return indices(refs);
  }

  ScatterValues values(nb::handle x, Dtype dtype) {
    if (is_list_or_tuple(x)) return array_of_numbers(x, subject("x"), dtype);
    if (is_number(x)) return scalar_from(x, subject("x"), dtype);
    return inputs_.convert(x, subject("x"));
  }

  std::string device(nb::handle name) const {
    return name.is_none() ? "" : std::string(text_from(name, {function_, "device"}));
  }

  void note_written(nb::handle y) const { inputs_.note_written(y, subject("y")); }
  nb::object result(Array array) const { return inputs_.result(std::move(array), subject("y")); }

 private:
  static bool is_array(nb::handle object) {
    return !is_number(object) && !is_list_or_tuple(object);
  }
  Subject subject(std::string_view name) const { return {function_, "operand", name}; }

  std::string_view function_;
  Inputs inputs_;
};

void add_scatter_function(nb::module_& module, const char* name, decltype(&scatter_add) function) {
  module.def(
      name,
      [=](nb::handle y, nb::handle refs, nb::handle x, nb::handle deterministic,
          nb::handle device) {
        Operands operands(name);
        const Array target = operands.target(y);
        const Refs indices = operands.indices_or_plan(refs);
        const ScatterValues values = operands.values(x, target.dtype());
        ScatterOptions options{.deterministic = flag_from(deterministic, {name, "deterministic"}),
                               .device = operands.device(device)};
        {
          ReleasedGil released;
          options.poll = released.signal_poll();
          function(target, indices, values, options);
        }
        operands.note_written(y);
      },
      "y"_a.none(), "refs"_a.none(), "x"_a.none(), "deterministic"_a.none(), "device"_a.none());
}

template <class Function>
auto without_gil(std::string device, const Function& function) {
  ReleasedGil released;
  return function(GatherOptions{std::move(device), released.signal_poll()});
}

nb::object gather_rows(nb::handle y, nb::handle refs, nb::handle device) {
  Operands operands("gather");
  const Array source = operands.target(y);
  const Refs indices = operands.indices_or_plan(refs);
  return operands.result(without_gil(operands.device(device), [&](const auto& options) {
    return gather(source, indices, options);
  }));
}

ScatterPlan make_plan(nb::handle refs, nb::handle bins, nb::handle device) {
  Operands operands("ScatterPlan");
  const Array indices = operands.indices(refs);
  const std::int64_t count = integer_from(bins, {"ScatterPlan", "bins"});
  return without_gil(operands.device(device),
                     [&](const auto& options) { return ScatterPlan(indices, count, options); });
}

}  // namespace

void add_scatter(nb::module_& module) {
  nb::class_<ScatterPlan>(module, "ScatterPlan")
      .def_prop_ro("bins", &ScatterPlan::bins)
      .def_prop_ro("shape", [](const ScatterPlan& plan) { return tuple_of(plan.refs().shape()); })
      .def("copy_refs", [](const ScatterPlan& plan) { return plan.refs().to("cpu").copy(); });
  module.def("scatter_plan", make_plan, "refs"_a.none(), "bins"_a.none(), "device"_a.none());
  add_scatter_function(module, "scatter_add", scatter_add);
  add_scatter_function(module, "scatter_min", scatter_min);
  add_scatter_function(module, "scatter_max", scatter_max);
  module.def("gather", gather_rows, "y"_a.none(), "refs"_a.none(), "device"_a.none());
}

}  // namespace crosswarp::python
