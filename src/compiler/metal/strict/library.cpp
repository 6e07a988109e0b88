#include "compiler/metal/strict/library.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringSwitch.h>

#include "compiler/metal/strict/address_spaces.hpp"

namespace crosswarp::metal::strict {
namespace {

using clang::CallExpr;
using clang::QualType;
using llvm::is_contained;
using llvm::StringRef;

QualType written_type(const clang::Expr* argument) {
  return argument->IgnoreUnlessSpelledInSource()->getType();
}

QualType first_argument_of(QualType instance) {
  return llvm::cast<clang::ClassTemplateSpecializationDecl>(instance->getAsCXXRecordDecl())
      ->getTemplateArgs()[0]
      .getAsType();
}

// Of what a pointer or an array gives access to.
clang::LangAS space_behind(const clang::Expr* pointer) {
  const QualType type = written_type(pointer);
  return (type->isPointerType() ? type->getPointeeType() : type).getAddressSpace();
}

void check_orders(Findings& findings, const CallExpr& call, bool is_fence) {
  for (const clang::Expr* argument : call.arguments()) {
    const clang::EnumDecl* enumeration = argument->getType()->getAsEnumDecl();
    if (!enumeration || enumeration->getName() != "memory_order" || argument->isValueDependent()) {
      continue;
    }
    const auto order = argument->getIntegerConstantExpr(findings.clang.context());
    if (!order || *order == __ATOMIC_RELAXED || (is_fence && *order == __ATOMIC_SEQ_CST)) continue;
    findings.refuse(argument->getExprLoc(),
                    is_fence ? "a fence is memory_order_seq_cst or memory_order_relaxed"
                             : "an atomic operation must be memory_order_relaxed; order it with "
                               "atomic_thread_fence or a barrier");
  }
}

// Why `name` cannot work on an atomic<type> there; null if it can.
const char* fault_of_atomic(StringRef name, QualType type, clang::LangAS space) {
  const bool is_in_device = space == clang::LangAS::opencl_global;
  if (!is_in_device && space != clang::LangAS::opencl_local) {
    return "atomics live in device or threadgroup memory";
  }
  const bool is_ulong = type->isSpecificBuiltinType(clang::BuiltinType::ULong);
  if (name == "atomic_min_explicit" || name == "atomic_max_explicit") {
    return is_ulong && is_in_device ? nullptr
                                    : "it is only for atomic_ulong in device memory, so use the "
                                      "atomic_fetch_ form on 32 bits";
  }
  if (type->isSpecificBuiltinType(clang::BuiltinType::Int) ||
      type->isSpecificBuiltinType(clang::BuiltinType::UInt)) {
    return nullptr;
  }
  const bool modifies = name.starts_with("atomic_fetch_");
  if (type->isBooleanType()) return modifies ? "use an atomic_uint" : nullptr;
  if (!type->isFloat32Type()) {
    return is_ulong || type->isSpecificBuiltinType(clang::BuiltinType::Long)
               ? "the only 64-bit atomics are atomic_min_explicit and atomic_max_explicit, so use "
                 "32 bits, or two words with a carry"
               : "use a compare-exchange loop on the atomic_uint that holds it";
  }
  const bool is_sum = name == "atomic_fetch_add_explicit" || name == "atomic_fetch_sub_explicit";
  return is_in_device && (is_sum || !modifies)
             ? nullptr
             : "use a compare-exchange loop on an atomic_uint, with as_type";
}

void check_atomic(Findings& findings, const CallExpr& call, StringRef name) {
  const bool is_fence = name == "atomic_thread_fence";
  check_orders(findings, call, is_fence);
  if (is_fence) return;
  if (name.starts_with("atomic_compare_exchange") &&
      space_behind(call.getArg(1)) != clang::LangAS::Default) {
    findings.refuse(call.getArg(1)->getExprLoc(),
                    "the expected value must be in thread memory; copy it to a variable");
  }
  const QualType object = call.getArg(0)->getType()->getPointeeType();
  if (object.isNull() || findings.library_class(object) != "atomic") return;
  const QualType type = first_argument_of(object);
  if (const char* fault = fault_of_atomic(name, type, object.getAddressSpace())) {
    findings.refuse(call.getExprLoc(),
                    fmt::format("Metal has no {} of {} in {} memory; {}", name.str(),
                                findings.quoted(type), name_of(object.getAddressSpace()), fault));
  }
}

void check_lane_function(Findings& findings, const CallExpr& call, StringRef name) {
  const QualType type = findings.scalar_of(call.getType());
  const bool is_bfloat = type->isBFloat16Type();
  const bool is_long = type->isIntegerType() && findings.clang.context().getTypeSize(type) == 64;
  if (!is_bfloat && !is_long && !type->isBooleanType()) return;
  if (findings.has_mlx_prelude &&
      (is_bfloat ? name.starts_with("simd_")
                 : is_contained({"simd_shuffle", "simd_shuffle_down", "simd_shuffle_up",
                                 "simd_shuffle_and_fill_up"},
                                name))) {
    return;
  }
  findings.refuse(call.getExprLoc(),
                  fmt::format("Metal has no {} of {}; {}", name.str(), findings.quoted(type),
                              is_bfloat ? "convert it to float"
                              : is_long ? "shuffle it as a uint2, with as_type, and combine the "
                                          "shuffled values yourself"
                                        : "convert it to uint, or use simd_any or simd_all"));
}

struct Overloads {
  bool has_reals = false;
  bool has_integers = false;
  unsigned arguments = 3;  // The first so many have the one type.
};

Overloads overloads_of(StringRef name) {
  constexpr Overloads reals{.has_reals = true};
  return llvm::StringSwitch<Overloads>(name)
      .Cases({"abs", "min", "max", "min3", "max3", "median3", "clamp"}, {true, true})
      .Case("select", {true, true, 2})
      .Cases({"absdiff", "addsat", "subsat", "hadd", "rhadd", "mulhi", "madhi", "madsat", "rotate"},
             {false, true})
      .Cases({"acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cos", "cosh"}, reals)
      .Cases({"cospi", "sin", "sinh", "sinpi", "tan", "tanh", "tanpi", "exp", "exp2"}, reals)
      .Cases({"exp10", "log", "log2", "log10", "pow", "powr", "sqrt", "rsqrt", "divide"}, reals)
      .Cases({"ceil", "floor", "rint", "round", "trunc", "fract", "fabs", "fdim", "fma"}, reals)
      .Cases({"fmax", "fmin", "fmax3", "fmin3", "fmedian3", "fmod", "copysign", "sign"}, reals)
      .Cases({"mix", "step", "smoothstep", "saturate", "isnan", "isinf", "isfinite"}, reals)
      .Cases({"isnormal", "signbit"}, reals)
      .Default({});
}

// Whether C++ finds no best function among one overload for each of `candidates`.
bool is_ambiguous(const clang::ASTContext& context, llvm::ArrayRef<QualType> arguments,
                  llvm::ArrayRef<QualType> candidates) {
  const auto cost = [&](QualType from, QualType to) {
    if (from == to) return 0;
    return context.isPromotableIntegerType(from) && context.getPromotedIntegerType(from) == to ? 1
                                                                                               : 2;
  };
  const auto beats = [&](QualType a, QualType b) {
    return llvm::all_of(arguments, [&](QualType x) { return cost(x, a) <= cost(x, b); }) &&
           llvm::any_of(arguments, [&](QualType x) { return cost(x, a) < cost(x, b); });
  };
  return llvm::none_of(candidates, [&](QualType a) {
    return llvm::all_of(candidates, [&](QualType b) { return a == b || beats(a, b); });
  });
}

// `fast::` and `precise::` have only the float overloads.
bool names_a_maths_mode(const CallExpr& call) {
  const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(call.getCallee()->IgnoreParenImpCasts());
  if (!name || name->getQualifier().getKind() != clang::NestedNameSpecifier::Kind::Namespace) {
    return false;
  }
  return is_contained({"fast", "precise"},
                      name->getQualifier().getAsNamespaceAndPrefix().Namespace->getName());
}

void check_overloads(Findings& findings, const CallExpr& call, StringRef name) {
  const Overloads overloads = overloads_of(name);
  if ((!overloads.has_reals && !overloads.has_integers) || names_a_maths_mode(call)) return;
  const clang::ASTContext& context = findings.clang.context();
  std::vector<QualType> arguments;
  std::vector<std::string> names;
  for (unsigned at = 0; at < std::min(call.getNumArgs(), overloads.arguments); ++at) {
    const QualType type = written_type(call.getArg(at)).getCanonicalType().getUnqualifiedType();
    // How a bfloat ranks among Apple's conversions is not specified.
    if (!type->isBuiltinType() || !type->isArithmeticType() || type->isBFloat16Type()) return;
    arguments.push_back(type->isCharType() && type->isSignedIntegerType() ? context.CharTy : type);
    names.push_back(findings.quoted(type));
  }
  std::vector<QualType> candidates;
  if (overloads.has_reals) candidates = {context.Float16Ty, context.FloatTy};
  if (overloads.has_integers) {
    candidates.insert(
        candidates.end(),
        {context.CharTy, context.UnsignedCharTy, context.ShortTy, context.UnsignedShortTy,
         context.IntTy, context.UnsignedIntTy, context.LongTy, context.UnsignedLongTy});
  }
  if (!is_ambiguous(context, arguments, candidates)) return;
  findings.refuse(
      call.getExprLoc(),
      fmt::format("{} of {} is ambiguous among Metal's overloads; convert {} to {}", name.str(),
                  fmt::join(names, ", "), names.size() == 1 ? "it" : "the arguments",
                  overloads.has_integers ? "one type" : "float"));
}

void check_bit_cast(Findings& findings, const CallExpr& call) {
  for (const QualType type : {call.getType(), call.getArg(0)->getType()}) {
    if (type->isPointerType()) {
      findings.refuse(call.getExprLoc(), "as_type takes no pointers; use reinterpret_cast");
    }
    if (!findings.scalar_of(type)->isRecordType()) continue;
    findings.refuse(call.getExprLoc(),
                    fmt::format("as_type works on scalars and vectors, not on {}; convert each "
                                "member, or cast a pointer",
                                findings.quoted(type)));
  }
}

void check_matrix_access(Findings& findings, const CallExpr& call, StringRef name) {
  const clang::Expr* pointer = call.getArg(1);
  const clang::LangAS space = space_behind(pointer);
  const QualType matrix = call.getArg(0)->getType();
  const QualType element(pointer->getType()->getPointeeOrArrayElementType(), 0);
  if (space != clang::LangAS::opencl_global && space != clang::LangAS::opencl_local) {
    findings.refuse(pointer->getExprLoc(),
                    fmt::format("{} takes no {} memory; use device or threadgroup memory",
                                name.str(), name_of(space)));
  } else if (!findings.clang.context().hasSameUnqualifiedType(element, first_argument_of(matrix))) {
    findings.refuse(pointer->getExprLoc(),
                    fmt::format("{} does not convert between {} and {}; give the matrix the "
                                "memory's type",
                                name.str(), findings.quoted(element),
                                findings.quoted(first_argument_of(matrix))));
  }
}

void check_vector_arguments(Findings& findings, const CallExpr& call, StringRef name) {
  const auto is_scalar = [](const clang::Expr* each) { return written_type(each)->isScalarType(); };
  if (is_contained({"dot", "length", "length_squared", "distance", "distance_squared", "normalize",
                    "reflect", "refract", "faceforward"},
                   name) &&
      llvm::all_of(call.arguments(), is_scalar)) {
    findings.refuse(call.getExprLoc(),
                    fmt::format("Metal has {} only for vectors; use abs, sign or `*` for a scalar",
                                name.str()));
  } else if (name == "select" && call.getNumArgs() == 3 &&
             !findings.library_class(written_type(call.getArg(2))).empty() &&
             !findings.scalar_of(written_type(call.getArg(2)))->isBooleanType()) {
    findings.refuse(call.getArg(2)->getExprLoc(),
                    "select chooses by a vector of bool; compare this one with 0");
  }
}

bool is_in_namespace_metal(const clang::Decl& declaration) {
  for (const clang::DeclContext* scope = declaration.getDeclContext(); scope->isNamespace();
       scope = scope->getParent()) {
    if (llvm::cast<clang::NamespaceDecl>(scope)->getName() == "metal") return true;
  }
  return false;
}

// Our vectors are classes of namespace metal, which then is searched. Apple's are built in.
void check_lookup(Findings& findings, const CallExpr& call, StringRef name) {
  const auto is_built_in = [&](const clang::Expr* each) {
    return findings.scalar_of(written_type(each))->isBuiltinType();
  };
  if (!call.usesADL() || !is_in_namespace_metal(*call.getDirectCallee()) ||
      !llvm::all_of(call.arguments(), is_built_in)) {
    return;
  }
  findings.refuse(call.getExprLoc(),
                  fmt::format("Metal's '{0}' is not in scope; write metal::{0}", name.str()));
}

}  // namespace

void check_library_call(Findings& findings, const CallExpr& call) {
  const clang::FunctionDecl& callee = *call.getDirectCallee();
  if (!callee.getIdentifier() || call.getNumArgs() == 0) return;
  const StringRef name = callee.getName();
  check_lookup(findings, call, name);
  if (name.starts_with("atomic_")) {
    check_atomic(findings, call, name);
  } else if (name.starts_with("simd_") || name.starts_with("quad_")) {
    if (callee.isFunctionTemplateSpecialization()) check_lane_function(findings, call, name);
  } else if (name == "as_type") {
    check_bit_cast(findings, call);
  } else if (name == "simdgroup_load" || name == "simdgroup_store") {
    check_matrix_access(findings, call, name);
  } else {
    check_vector_arguments(findings, call, name);
    check_overloads(findings, call, name);
  }
}

void check_library_name(Findings& findings, const clang::NamedDecl& named,
                        clang::SourceLocation where) {
  const clang::SourceManager& sources = findings.clang.sources();
  if (!named.getIdentifier() || where.isInvalid() ||
      is_in_library(sources, sources.getSpellingLoc(where))) {
    return;
  }
  const StringRef name = named.getName();
  const auto refuse = [&](const char* remedy) {
    findings.refuse(where, fmt::format("Metal has no '{}'; {}", name.str(), remedy));
  };
  if (name == "printf") {
    refuse("write the values to a buffer, or put the call under `#ifdef __CROSSWARP__`");
  } else if (is_contained({"memory_order_acquire", "memory_order_release", "memory_order_acq_rel"},
                          name)) {
    refuse("use memory_order_relaxed, with atomic_thread_fence and memory_order_seq_cst");
  } else if (name == "atomic_long") {
    refuse("use atomic_int, or atomic_ulong for a minimum or maximum");
  } else if (name.starts_with("packed_bool")) {
    refuse("use a packed vector of uchar");
  } else if (is_contained({"__value", "__components", "__elements"}, name)) {
    refuse("use the type's public functions");
  } else if (!findings.has_metal_header && !name.starts_with("__") &&
             is_in_namespace_metal(named) && llvm::isa<clang::FunctionDecl>(named)) {
    findings.refuse(where, fmt::format("'{}' needs `#include <metal_stdlib>`", name.str()));
  }
}

}  // namespace crosswarp::metal::strict
