// The edge rules. Each brings any index into [0, length), for a length of at least 1.
#pragma once

namespace cw {

template <class Index>
bool is_inside(Index index, Index length) {
  return (index >= 0) & (index < length);
}

/// a a | a b c | c c
template <class Index>
Index clamp_index(Index index, Index length) {
  return metal::min(metal::max(index, Index(0)), Index(length - 1));
}

/// b c | a b c | a b
template <class Index>
Index wrap_index(Index index, Index length) {
  if (is_inside(index, length)) return index;
  const Index rest = index % length;
  return rest < 0 ? rest + length : rest;
}

/// c b | a b c | b a
template <class Index>
Index mirror_index(Index index, Index length) {
  if (is_inside(index, length)) return index;
  const Index last = metal::max(Index(length - 1), Index(1));
  const Index turns = index / last;
  const Index rest = metal::abs(index - turns * last);
  return length == 1 ? 0 : (turns & 1) != 0 ? last - rest : rest;
}

}  // namespace cw
