// Compiles only if src/image/vips/api.hpp agrees with libvips's headers. test_libvips.py tries it.
#include <vips/vips.h>

#include <type_traits>

#include "image/vips/api.hpp"

namespace ours = crosswarp::image::vips;

// Their type, as we spell it.
template <class T>
struct Spelled : std::conditional<std::is_enum_v<T>, int, T> {};
template <class T>
using Ours = typename Spelled<T>::type;

template <class T>
struct Spelled<T*> : std::type_identity<Ours<T>*> {};
template <class T>
struct Spelled<const T> : std::type_identity<const Ours<T>> {};
template <class Result, class... Parameters>
struct Spelled<Result(Parameters...)> : std::type_identity<Ours<Result>(Ours<Parameters>...)> {};
template <class Result, class... Parameters>
struct Spelled<Result(Parameters..., ...)>
    : std::type_identity<Ours<Result>(Ours<Parameters>..., ...)> {};

#define SPELL(theirs, our_type) \
  template <>                   \
  struct Spelled<theirs> : std::type_identity<our_type> {};
SPELL(GClosure, void)
SPELL(GValue, ours::Value)
SPELL(VipsImage, ours::Image)
SPELL(VipsRect, ours::Rect)
SPELL(VipsRegion, ours::Region)
SPELL(VipsSourceCustom, ours::Source)
SPELL(VipsTarget, ours::Target)
SPELL(VipsTargetCustom, ours::Target)
SPELL(VipsStartFn, void*)
SPELL(VipsStopFn, void*)

#define CHECK_FUNCTION(name, ...) \
  static_assert(std::is_same_v<Ours<decltype(&name)>, decltype(ours::Api::name)>);
CROSSWARP_VIPS_FUNCTIONS(CHECK_FUNCTION)

#define CHECK_CONSTANT(name, their_name, value) static_assert(ours::name == their_name);
CROSSWARP_VIPS_CONSTANTS(CHECK_CONSTANT)

#define CHECK_MEMBER(type, name, their_name)                                     \
  static_assert(offsetof(ours::type, name) == offsetof(Vips##type, their_name)); \
  static_assert(sizeof(ours::type::name) == sizeof(Vips##type::their_name));
CHECK_MEMBER(Rect, left, left)
CHECK_MEMBER(Rect, top, top)
CHECK_MEMBER(Rect, width, width)
CHECK_MEMBER(Rect, height, height)
CHECK_MEMBER(Region, valid, valid)
CHECK_MEMBER(Region, data, data)
CHECK_MEMBER(Region, bytes_per_line, bpl)

// The signals that src/image/vips/connection.cpp handles.
template <class Object, class... Parameters>
using Signal = std::int64_t (*)(Object*, Parameters...);
using Source = VipsSourceCustomClass;
using Target = VipsTargetCustomClass;
static_assert(std::is_same_v<decltype(Source::read), Signal<VipsSourceCustom, void*, std::int64_t>>);
static_assert(std::is_same_v<decltype(Source::seek), Signal<VipsSourceCustom, std::int64_t, int>>);
static_assert(std::is_same_v<decltype(Target::read), Signal<VipsTargetCustom, void*, std::int64_t>>);
static_assert(std::is_same_v<decltype(Target::seek), Signal<VipsTargetCustom, std::int64_t, int>>);
static_assert(
    std::is_same_v<decltype(Target::write), Signal<VipsTargetCustom, const void*, std::int64_t>>);
