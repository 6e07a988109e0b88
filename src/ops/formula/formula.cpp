#include "ops/formula/formula.hpp"

#include <algorithm>

#include "ops/formula/functions.hpp"
#include "ops/formula/inference.hpp"
#include "ops/generated_kernel.hpp"
#include "runtime/cache/digest.hpp"
#include "runtime/cache/memory_cache.hpp"
#include "runtime/fail.hpp"

namespace crosswarp::ops {
namespace {

constexpr std::size_t formulas_in_memory = 1024;

/// The type that whole numbers are passed in, if they fit it: that of the arrays' own arithmetic.
Dtype usual_integer(const Request& request) {
  if (request.indices) return Dtype::int32;
  std::optional<Dtype> widest;
  for (const Operand& operand : request.operands) {
    const auto* array = std::get_if<Array>(&operand.value);
    if (!array || kind_of(array->dtype()) != Kind::integer) continue;
    widest = promote(widest.value_or(array->dtype()), array->dtype());
  }
  if (!widest || *widest == Dtype::float64) return Dtype::int64;
  return size_of(*widest) < sizeof(int) ? Dtype::int32 : *widest;
}

/// An array's dtype, or that in which a number is passed.
Dtype dtype_given(const Operand& operand, Dtype integer) {
  if (const auto* array = std::get_if<Array>(&operand.value)) return array->dtype();
  const auto& number = std::get<Scalar>(operand.value);
  const Dtype dtype = type_of(number).dtype;
  if (kind_of(dtype) != Kind::integer) return dtype;
  if (fits(number, integer)) return integer;
  return dtype;
}

class FormulaMaker {
 public:
  explicit FormulaMaker(const Request& request) : request_(request), code_(request.text) {
    for (const Operand& operand : request.operands) names_.push_back(operand.name);
    if (request.indices)
      names_.insert(names_.end(), request.indices->begin(), request.indices->end());
    check_names(request.operation, names_);
  }

  Formula make() {
    add_inputs();
    const Inference inference = infer(code_, scope_);
    choose_result(inference);
    for (std::size_t i = 0; i < request_.operands.size(); ++i) settle(i, inference);
    formula_.uses_complex |= formula_.result == Dtype::complex64 || code_.mentions("complex64_t");
    const auto is_special = [](const Token& token) { return is_special_function(token.text); };
    formula_.uses_special_functions = std::ranges::any_of(code_.tokens(), is_special) ||
                                      std::ranges::any_of(code_.macro_tokens(), is_special);
    write_function();
    return std::move(formula_);
  }

 private:
  bool has_operand(std::string_view name) const {
    return std::ranges::find(names_, name) != names_.end();
  }

  void add_inputs() {
    const Dtype integer = usual_integer(request_);
    for (const Operand& operand : request_.operands) {
      const auto* array = std::get_if<Array>(&operand.value);
      Input input{array ? Role::element : Role::number, dtype_given(operand, integer)};
      if (array && request_.indices && is_read_by_index(code_, operand.name)) {
        input.role = Role::reader;
        input.is_window = request_.is_window(operand);
        input.stencil = stencil_of(code_, operand, request_.operands, *request_.indices);
        scope_.readers.insert(operand.name);
      }
      const ValueType type = array ? ValueType{input.dtype, Strength::array}
                                   : type_of(std::get<Scalar>(operand.value));
      scope_.values[operand.name] = type;
      scope_.common = promote(scope_.common, type);
      formula_.inputs.push_back(std::move(input));
    }
    for (const std::string& index : request_.indices.value_or(std::span<const std::string>())) {
      scope_.values[index] = {Dtype::int32, Strength::metal};
      formula_.inputs.push_back({Role::index, Dtype::int32});
    }
    if (request_.operands.empty()) scope_.common = {Dtype::float32};
    scope_.sets_out = code_.assigns("out") && !code_.declares("out") && !code_.mentions("return");
    formula_.edge = request_.edge;
  }

  void choose_result(const Inference& inference) {
    const ValueType value = inference.value;
    formula_.reads_out = scope_.sets_out && request_.out && !has_operand("out");
    // A value that owes its dtype to no array takes that of `out`.
    const bool follows_out = request_.out && kind_of(*request_.out) >= kind_of(value.dtype) &&
                             (value.strength == Strength::weak || formula_.reads_out);
    formula_.result = request_.dtype.value_or(follows_out ? *request_.out : value.dtype);
    formula_.checks_value = !request_.dtype;

    const auto is_double = [](const Operand& operand) {
      const auto* array = std::get_if<Array>(&operand.value);
      return array && array->dtype() == Dtype::float64;
    };
    const bool asks_for_float = request_.dtype && kind_of(*request_.dtype) == Kind::real;
    formula_.uses_double = formula_.result == Dtype::float64 || code_.mentions("double") ||
                           std::ranges::any_of(request_.operands, is_double) ||
                           (inference.needs_double && !asks_for_float) ||
                           (formula_.reads_out && request_.out == Dtype::float64);
    formula_.common = computed_in(scope_.common.dtype);
  }

  Dtype computed_in(Dtype dtype) const {
    if (kind_of(dtype) != Kind::real) return dtype;
    return formula_.uses_double ? Dtype::float64 : Dtype::float32;
  }

  bool has_signed_array() const {
    return std::ranges::any_of(request_.operands, [](const Operand& operand) {
      const auto* array = std::get_if<Array>(&operand.value);
      return array && kind_of(array->dtype()) == Kind::integer && !is_unsigned(array->dtype());
    });
  }

  /// Widens an operand wherever Metal's own conversions would not give NumPy's answer.
  void settle(std::size_t position, const Inference& inference) {
    Input& input = formula_.inputs[position];
    const Dtype result = formula_.result;
    formula_.uses_complex |= input.dtype == Dtype::complex64;
    if (kind_of(input.dtype) == Kind::integer && input.role == Role::number) {
      const bool is_added = std::ranges::count(inference.added_numbers, names_[position]) > 0;
      if (is_added && kind_of(result) == Kind::integer) input.must_fit = result;
    } else if (input.dtype == Dtype::uint64 && inference.mixes_uint64) {
      input.dtype = Dtype::float64;
    } else if (input.dtype == Dtype::uint32 && has_signed_array()) {
      input.dtype = Dtype::int64;
    } else if (kind_of(input.dtype) == Kind::integer && kind_of(result) == Kind::integer &&
               size_of(result) > std::max(size_of(input.dtype), sizeof(int)) && request_.dtype) {
      input.dtype = result;
    }
    input.dtype = computed_in(input.dtype);
  }

  void write_function() {
    std::string ending;
    std::string start = function_macros();
    if (formula_.reads_out) {
      names_.emplace_back("out");
      formula_.inputs.push_back({Role::element, computed_in(*request_.out)});
    } else if (scope_.sets_out && !has_operand("out")) {
      start += fmt::format("{} out = 0;", metal_type(computed_in(formula_.result)));
    }
    if (scope_.sets_out) {
      ending = "return out;";
    } else if (code_.last_expression().empty()) {
      if (!code_.mentions("return")) {
        code_.fail_at(code_.tokens().back(),
                      "the block gives no value; end it with `return VALUE;`");
      }
      ending = "return false;";
    }
    formula_.declaration = head_of_compute(std::vector<std::string>(names_.size())) + ";\n";
    const std::string text = code_.with_calls_for_subscripts(scope_.readers);
    formula_.definition = UserCode(text).function(head_of_compute(names_), names_, ending, start);
  }

  /// Makes `max(x, max)` call the function, past the operand of that name.
  std::string function_macros() const {
    std::string text;
    for (const std::string& name : names_) {
      if (!code_.calls(name) || scope_.readers.contains(name) || !is_function(name)) continue;
      text += fmt::format("\n#define {0}(...) ::formula::{0}(__VA_ARGS__)\n", name);
    }
    return text;
  }

  const Request& request_;
  const UserCode code_;
  std::vector<std::string> names_;
  Scope scope_;
  Formula formula_;
};

}  // namespace

std::string head_of_compute(std::span<const std::string> names) {
  std::vector<std::string> parameters;
  for (const std::string& name : names) {
    parameters.push_back(fmt::format("__cw_input_{} {}", parameters.size(), name));
  }
  return fmt::format("__cw_value __cw_compute({})", fmt::join(parameters, ", "));
}

std::shared_ptr<const Formula> formula_for(const Request& request) {
  const auto code_of = [](std::optional<Dtype> dtype) {
    return dtype ? static_cast<int>(*dtype) : -1;
  };
  KernelKey key(request.text, code_of(request.dtype), code_of(request.out), request.edge,
                request.indices.has_value(), request.operands.size());
  const Dtype integer = usual_integer(request);
  for (const Operand& operand : request.operands) {
    const auto* array = std::get_if<Array>(&operand.value);
    key.add(operand.name);
    key.add(array != nullptr);
    key.add(request.is_window(operand));
    key.add(dtype_given(operand, integer));
    if (!array) key.add(type_of(std::get<Scalar>(operand.value)).dtype);
    if (array && request.indices) key.add(array->ndim());
  }
  if (request.indices) {
    for (const std::string& index : *request.indices) key.add(index);
  }
  // It is never destroyed, as other threads and static destructors may use it during exit.
  static auto* formulas = new MemoryCache<const Formula>(formulas_in_memory);
  const Digest digest = digest_of(key.bytes());
  return formulas->get(digest, [&] {
    auto formula = std::make_shared<Formula>(FormulaMaker(request).make());
    formula->key = digest;
    return formula;
  });
}

}  // namespace crosswarp::ops
