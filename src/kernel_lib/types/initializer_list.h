#pragma once

// Clang knows this class by its name in C++.
namespace std {

template <class T>
class initializer_list {
 public:
  constexpr size_t size() const { return __size; }
  constexpr const T* begin() const { return __elements; }
  constexpr const T* end() const { return __elements + __size; }

 private:
  const T* __elements = nullptr;
  size_t __size = 0;
};

}  // namespace std
