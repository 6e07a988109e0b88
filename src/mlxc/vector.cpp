#include <fmt/format.h>

#include "mlxc/array_value.hpp"

namespace crosswarp::mlxc {

CROSSWARP_MLXC_HANDLE(mlx_vector_vector_array, std::vector<std::vector<ArrayValue>>);
CROSSWARP_MLXC_HANDLE(mlx_vector_int, std::vector<int>);

namespace {

int to_element(int value) { return value; }
std::string to_element(const char* text) { return text_of(text, "an element"); }

template <class Handle>
ValueOf<Handle> to_element(Handle handle) {
  return value_of(handle, "an element");
}

template <class Vector, class Item>
ValueOf<Vector> to_elements(Item* data, std::size_t size) {
  ValueOf<Vector> elements;
  for (const auto& item : span_of(data, size, "data")) elements.push_back(to_element(item));
  return elements;
}

template <class Vector, class Item>
int append(const char* function, Vector vec, Item* data, std::size_t size) {
  return status_of(function, [&] {
    auto& elements = value_of(vec, "vec");
    const auto added = to_elements<Vector>(data, size);
    elements.insert(elements.end(), added.begin(), added.end());
  });
}

template <class Vector, class Result>
int get(const char* function, Result* res, Vector vec, std::size_t index) {
  return store(function, res, [&] {
    auto& elements = value_of(vec, "vec");
    if (index >= elements.size()) {
      throw LaunchError(
          fmt::format("there is no index {} in a vector of size {}", index, elements.size()));
    }
    if constexpr (std::is_same_v<Result, char*>) {
      return elements[index].data();
    } else {
      return elements[index];
    }
  });
}

}  // namespace
}  // namespace crosswarp::mlxc

using namespace crosswarp::mlxc;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define CROSSWARP_MLXC_VECTOR(Vector, Item, Result)                                          \
  Vector Vector##_new() {                                                                    \
    return create<Vector>(__func__, [] { return ValueOf<Vector>(); });                       \
  }                                                                                          \
  Vector Vector##_new_data(Item* data, size_t size) {                                        \
    return create<Vector>(__func__, [&] { return to_elements<Vector>(data, size); });        \
  }                                                                                          \
  Vector Vector##_new_value(Item val) {                                                      \
    return create<Vector>(__func__, [&] { return to_elements<Vector>(&val, 1); });           \
  }                                                                                          \
  int Vector##_free(Vector vec) { return free_handle(vec); }                                 \
  int Vector##_set(Vector* vec, const Vector src) {                                          \
    return store(__func__, vec, [&] { return value_of(src, "src"); });                       \
  }                                                                                          \
  int Vector##_set_data(Vector* vec, Item* data, size_t size) {                              \
    return store(__func__, vec, [&] { return to_elements<Vector>(data, size); });            \
  }                                                                                          \
  int Vector##_set_value(Vector* vec, Item val) {                                            \
    return store(__func__, vec, [&] { return to_elements<Vector>(&val, 1); });               \
  }                                                                                          \
  int Vector##_append_data(Vector vec, Item* data, size_t size) {                            \
    return append(__func__, vec, data, size);                                                \
  }                                                                                          \
  int Vector##_append_value(Vector vec, Item val) { return append(__func__, vec, &val, 1); } \
  size_t Vector##_size(Vector vec) {                                                         \
    return result_of(__func__, [&] { return value_of(vec, "vec").size(); });                 \
  }                                                                                          \
  int Vector##_get(Result* res, const Vector vec, size_t idx) {                              \
    return get(__func__, res, vec, idx);                                                     \
  }
// NOLINTEND(bugprone-macro-parentheses)

CROSSWARP_MLXC_VECTOR(mlx_vector_array, const mlx_array, mlx_array)
CROSSWARP_MLXC_VECTOR(mlx_vector_vector_array, const mlx_vector_array, mlx_vector_array)
CROSSWARP_MLXC_VECTOR(mlx_vector_int, int, int)
CROSSWARP_MLXC_VECTOR(mlx_vector_string, const char*, char*)
