// <array>
#pragma once

#include <cuda/standard/utility.h>

namespace std {

template <class Element, size_t count>
struct array {
  using value_type = Element;
  using size_type = size_t;
  using iterator = Element*;
  using const_iterator = const Element*;

  constexpr size_t size() const { return count; }
  constexpr bool empty() const { return count == 0; }
  constexpr auto* data(this auto&& self) { return self.__elements + 0; }
  constexpr auto* begin(this auto&& self) { return self.data(); }
  constexpr auto* end(this auto&& self) { return self.data() + count; }
  constexpr auto& operator[](this auto&& self, size_t index) { return self.__elements[index]; }
  constexpr auto& front(this auto&& self) { return self[0]; }
  constexpr auto& back(this auto&& self) { return self[count - 1]; }
  constexpr void fill(const Element& value) {
    for (Element& element : __elements) element = value;
  }

  Element __elements[count];
};
template <class First, class... Rest>
array(First, Rest...) -> array<First, 1 + sizeof...(Rest)>;

template <size_t index, class Element, size_t count>
constexpr Element& get(array<Element, count>& all) {
  return all[index];
}
template <size_t index, class Element, size_t count>
constexpr const Element& get(const array<Element, count>& all) {
  return all[index];
}

template <class Range>
constexpr size_t size(const Range& range) {
  if constexpr (is_array_v<Range>) {
    return extent_v<Range>;
  } else {
    return range.size();
  }
}
template <class Range>
constexpr auto begin(Range& range) {
  if constexpr (is_array_v<Range>) {
    return range + 0;
  } else {
    return range.begin();
  }
}
template <class Range>
constexpr auto end(Range& range) {
  return std::begin(range) + std::size(range);
}

}  // namespace std
