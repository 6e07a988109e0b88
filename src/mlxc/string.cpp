#include "mlxc/boundary.hpp"

using namespace crosswarp::mlxc;

mlx_string mlx_string_new() { return {}; }

mlx_string mlx_string_new_data(const char* str) {
  return create<mlx_string>(__func__, [&] { return text_of(str, "str"); });
}

int mlx_string_set(mlx_string* str, const mlx_string src) {
  return store(__func__, str, [&] { return value_of(src, "src"); });
}

int mlx_string_free(mlx_string str) { return free_handle(str); }

const char* mlx_string_data(mlx_string str) {
  return result_of(__func__, [&] { return value_of(str, "str").c_str(); });
}
