#include "mlxc/device.hpp"

#include <fmt/format.h>

#include <atomic>
#include <cstdlib>
#include <map>
#include <variant>

#include "crosswarp/device.hpp"
#include "crosswarp/error.hpp"

namespace crosswarp::mlxc {

using Facts = std::map<std::string, std::variant<std::string, std::size_t>>;
CROSSWARP_MLXC_HANDLE(mlx_device_info, Facts);

namespace {

constexpr int devices_of_each_type = 1;
constexpr int no_such_fact = 2;

std::atomic<Device> default_device{Device{}};

bool is_available(Device device) {
  return device.index >= 0 && device.index < devices_of_each_type;
}

mlx_device_type checked_type(int type) {
  if (type != MLX_CPU && type != MLX_GPU) {
    throw LaunchError(fmt::format("{} is not an mlx_device_type", type));
  }
  return static_cast<mlx_device_type>(type);
}

Facts facts_of(Device device) {
  const std::string name = crosswarp_name(available(device));
  for (const DeviceInfo& info : devices()) {
    if (info.name != name) continue;
    const auto memory = static_cast<std::size_t>(info.memory_bytes);
    return {{"device_name", info.model},
            {"architecture", info.name},
            {"memory_size", memory},
            {"max_buffer_length", memory},
            {"max_recommended_working_set_size", memory}};
  }
  throw LaunchError(fmt::format("CROSSWARP_DEVICE is '{}', but there is no such device", name));
}

// `read` gives whether the fact is of the kind that it wants.
template <class Read>
int read_fact(const char* function, mlx_device_info info, const char* key, Read read) {
  const auto body = [&] {
    const Facts& facts = value_of(info, "info");
    const auto found = facts.find(text_of(key, "key"));
    return found != facts.end() && read(found->second) ? 0 : no_such_fact;
  };
  return result_of(function, body, 1);
}

}  // namespace

std::string device_text(Device device) {
  return fmt::format("Device({}, {})", device.type == MLX_CPU ? "cpu" : "gpu", device.index);
}

Device available(Device device) {
  if (is_available(device)) return device;
  throw LaunchError(fmt::format("{} does not exist; the only index is 0", device_text(device)));
}

std::string crosswarp_name(Device device) {
  if (device.type == MLX_CPU) return "cpu";
  const char* chosen = std::getenv("CROSSWARP_DEVICE");
  if (chosen != nullptr && *chosen != '\0') return chosen;
  static const std::string best = devices().front().name;
  return best;
}

}  // namespace crosswarp::mlxc

using namespace crosswarp::mlxc;

mlx_device mlx_device_new() { return {}; }
int mlx_device_free(mlx_device dev) { return free_handle(dev); }

mlx_device mlx_device_new_type(mlx_device_type type, int index) {
  return create<mlx_device>(__func__, [&] { return Device{checked_type(type), index}; });
}

int mlx_device_set(mlx_device* dev, const mlx_device src) {
  return store(__func__, dev, [&] { return value_of(src, "src"); });
}

int mlx_device_get_type(mlx_device_type* type, mlx_device dev) {
  return store(__func__, type, [&] { return value_of(dev, "dev").type; });
}

int mlx_device_get_index(int* index, mlx_device dev) {
  return store(__func__, index, [&] { return value_of(dev, "dev").index; });
}

int mlx_device_tostring(mlx_string* str, mlx_device dev) {
  return store(__func__, str, [&] { return device_text(value_of(dev, "dev")); });
}

bool mlx_device_equal(mlx_device lhs, mlx_device rhs) {
  return result_of(__func__, [&] { return value_of(lhs, "lhs") == value_of(rhs, "rhs"); });
}

int mlx_device_count(int* count, mlx_device_type type) {
  return store(__func__, count, [&] {
    checked_type(type);
    return devices_of_each_type;
  });
}

int mlx_device_is_available(bool* avail, mlx_device dev) {
  return store(__func__, avail, [&] { return is_available(value_of(dev, "dev")); });
}

int mlx_get_default_device(mlx_device* dev) {
  return store(__func__, dev, [] { return default_device.load(); });
}

int mlx_set_default_device(mlx_device dev) {
  return status_of(__func__, [&] { default_device = available(value_of(dev, "dev")); });
}

int mlx_cuda_is_available(bool* res) {
  return store(__func__, res, [] { return true; });
}

int mlx_metal_is_available(bool* res) {
  return store(__func__, res, [] { return true; });
}

mlx_device_info mlx_device_info_new() { return {}; }
int mlx_device_info_free(mlx_device_info info) { return free_handle(info); }

int mlx_device_info_get(mlx_device_info* info, mlx_device dev) {
  return store(__func__, info, [&] { return facts_of(value_of(dev, "dev")); });
}

int mlx_device_info_get_keys(mlx_vector_string* keys, mlx_device_info info) {
  return store(__func__, keys, [&] {
    std::vector<std::string> names;
    for (const auto& fact : value_of(info, "info")) names.push_back(fact.first);
    return names;
  });
}

int mlx_device_info_has_key(bool* exists, mlx_device_info info, const char* key) {
  return store(__func__, exists,
               [&] { return value_of(info, "info").contains(text_of(key, "key")); });
}

int mlx_device_info_is_string(bool* is_string, mlx_device_info info, const char* key) {
  return read_fact(__func__, info, key, [&](const Facts::mapped_type& fact) {
    pointee(is_string, "is_string") = std::holds_alternative<std::string>(fact);
    return true;
  });
}

int mlx_device_info_get_string(const char** value, mlx_device_info info, const char* key) {
  return read_fact(__func__, info, key, [&](const Facts::mapped_type& fact) {
    const auto* text = std::get_if<std::string>(&fact);
    if (text != nullptr) pointee(value, "value") = text->c_str();
    return text != nullptr;
  });
}

int mlx_device_info_get_size(size_t* value, mlx_device_info info, const char* key) {
  return read_fact(__func__, info, key, [&](const Facts::mapped_type& fact) {
    const auto* size = std::get_if<std::size_t>(&fact);
    if (size != nullptr) pointee(value, "value") = *size;
    return size != nullptr;
  });
}
