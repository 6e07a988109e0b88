// Our own front end, in strict mode, stands in for Apple's compiler.
#include <cstring>
#include <map>

#include "apple/stand_in/metal.hpp"
#include "core/compiler_interface.hpp"
#include "crosswarp/error.hpp"
#include "crosswarp/module.hpp"
#include "runtime/launch/placement.hpp"
#include "runtime/origin.hpp"

namespace stand_in {
namespace {

namespace cw = crosswarp;
using cw::Dtype;

constexpr NSInteger compile_failure = 3;
constexpr NSInteger compile_warning = 4;

struct Options : Object {
  Options() : Object("MTLCompileOptions") {}

  NSUInteger version = 0;
  NSInteger math_mode = 2;  // Apple's defaults are fast.
  bool has_fast_functions = true;
};

struct Constant {
  Dtype dtype;
  NSUInteger components;
  cw::Scalar value;
};

struct Constants : Object {
  Constants() : Object("MTLFunctionConstantValues") {}
  std::map<NSUInteger, Constant> values;
};

struct Library : Object {
  explicit Library(cw::Source text) : Object("MTLLibrary"), source(std::move(text)) {}
  void end() override { source = {}; }
  cw::Source source;
};

struct Function : Object {
  explicit Function(std::shared_ptr<Code> compiled)
      : Object("MTLFunction"), code(std::move(compiled)) {}
  void end() override { code.reset(); }
  std::shared_ptr<Code> code;
};

std::nullptr_t refuse(Error** error, const std::string& why) {
  if (error) *error = autoreleased(new Error(compile_failure, why));
  return nullptr;
}

void set_constant(Constants& self, const void* value, NSUInteger type, NSUInteger index) {
  const std::map<NSUInteger, Dtype> scalars = {
      {3, Dtype::float32}, {16, Dtype::float16}, {29, Dtype::int32},  {33, Dtype::uint32},
      {37, Dtype::int16},  {41, Dtype::uint16},  {45, Dtype::int8},   {49, Dtype::uint8},
      {53, Dtype::bool_},  {81, Dtype::int64},   {85, Dtype::uint64}, {121, Dtype::bfloat16}};
  require(index <= 65535, "{} is no function constant's index", index);
  require(type >= 3 && type - std::prev(scalars.upper_bound(type))->first < 4,
          "{} is neither a scalar nor a vector type", type);
  const auto [first, dtype] = *std::prev(scalars.upper_bound(type));
  const std::size_t size = cw::size_of(dtype);
  require(std::memcmp(value, static_cast<const char*>(value) + size, (type - first) * size) == 0,
          "the stand-in takes only vectors whose components are equal");
  const cw::Array given = cw::Array::view(const_cast<void*>(value), {1}, dtype);
  const bool is_real =
      dtype == Dtype::float32 || dtype == Dtype::float16 || dtype == Dtype::bfloat16;
  const cw::Scalar number =
      is_real                  ? cw::Scalar(given.astype(Dtype::float64).elements<double>()[0])
      : dtype == Dtype::uint64 ? cw::Scalar(given.copy().elements<std::uint64_t>()[0])
                               : cw::Scalar(given.astype(Dtype::int64).elements<std::int64_t>()[0]);
  self.values.insert_or_assign(index, Constant{dtype, type - first + 1, number});
}

Library* new_library(Device&, String* text, Options* options, Error** error) {
  require(options->version != 0, "the language version is left to the program's SDK");
  require((options->math_mode != 0) == options->has_fast_functions,
          "the stand-in has no mode for these maths options");
  control().last_source = text->text;
  control().last_language_version = options->version;
  control().last_math_mode = options->math_mode;
  const cw::MathMode modes[] = {cw::MathMode::safe, cw::MathMode::relaxed, cw::MathMode::fast};
  const cw::CompileOptions strict{
      .language = cw::Language::metal, .math_mode = modes[options->math_mode], .strict = true};
  // Strict mode lets this header stand for MLX's own, which Apple's compiler does not have.
  if (text->text.find("include <crosswarp/") != std::string::npos) {
    return refuse(error, "program_source: fatal error: file not found");
  }
  try {
    cw::compile(text->text, strict);
  } catch (const cw::CompileError& refusal) {
    return refuse(error, refusal.what());
  }
  if (error) *error = autoreleased(new Error(compile_warning, "warning: unused variable"));
  // With no headers, it cannot read a file.
  return new Library({text->text, "program_source", "", strict, cw::Headers()});
}

Function* new_function(Library& self, String* name, Constants* constants, Error** error) {
  cw::Source source = self.source;
  for (const auto& [index, constant] : constants->values) {
    source.options.constants.emplace(std::to_string(index), constant.value);
  }
  // Apple's library has no function for a template, or for an instance with no [[host_name]].
  if (name->text.find('<') != std::string::npos) return refuse(error, "no such function");
  auto code = std::make_shared<Code>();
  try {
    code->program = crosswarp_compiler()->apple_program(source, name->text);
  } catch (const cw::CompileError& refusal) {
    return refuse(error, refusal.what());
  }
  for (const cw::apple::FunctionConstant& declared : code->program.constants) {
    const auto given = constants->values.find(declared.index);
    if (given == constants->values.end()) continue;
    require(
        given->second.dtype == declared.dtype && given->second.components == declared.components,
        "function constant '{}' is given a value of another type", declared.name);
  }
  return new Function(std::move(code));
}

Pipeline* new_pipeline(Device&, Function* function, Error**) {
  Code& code = *function->code;
  const cw::Placement cpu("cpu", std::span<const cw::Array>());
  if (!code.executable) code.executable = cpu.device().prepare(code.program.kernel, code.ready, {});
  const NSUInteger limit = code.executable->group_limits().max_size;
  return new Pipeline(function->code, std::min(limit, control().max_group_size));
}

void define_options() {
  Methods{"+MTLCompileOptions"}("alloc", [](Object&) { return new Options; });
  const Methods options{"MTLCompileOptions"};
  options("init", [](Options& self) { return &self; });
  options("setLanguageVersion:", [](Options& self, NSUInteger version) {
    const int system = macos_version();
    require(version == 0x30001 || (version == 0x30002 && system >= 15) ||
                (version == 0x40000 && system >= 26),
            "macOS {} has no language version {:#x}", system, version);
    self.version = version;
  });
  options("setFastMathEnabled:", [](Options& self, bool is_fast) {
    self.math_mode = is_fast ? 2 : 0;
    self.has_fast_functions = is_fast;
  });
  if (macos_version() < 15) return;
  options("setMathMode:", [](Options& self, NSInteger mode) {
    require(mode >= 0 && mode <= 2, "{} is no maths mode", mode);
    self.math_mode = mode;
  });
  options("setMathFloatingPointFunctions:", [](Options& self, NSInteger functions) {
    require(functions == 0 || functions == 1, "{} is no set of functions", functions);
    self.has_fast_functions = functions == 0;
  });
}

}  // namespace

void define_libraries() {
  define_options();
  Methods{"+MTLFunctionConstantValues"}("alloc", [](Object&) { return new Constants; });
  const Methods constants{"MTLFunctionConstantValues"};
  constants("init", [](Constants& self) { return &self; });
  constants("setConstantValue:type:atIndex:", set_constant);

  const Methods device{"MTLDevice"};
  device("newLibraryWithSource:options:error:", new_library);
  device("newComputePipelineStateWithFunction:error:", new_pipeline);
  Methods{"MTLLibrary"}("newFunctionWithName:constantValues:error:", new_function);

  const Methods pipeline{"MTLComputePipelineState"};
  pipeline("maxTotalThreadsPerThreadgroup", [](Pipeline& self) { return self.max_threads; });
  pipeline("threadExecutionWidth", [](Pipeline&) { return NSUInteger{32}; });
  pipeline("staticThreadgroupMemoryLength", [](Pipeline& self) { return self.static_memory(); });
}

}  // namespace stand_in
