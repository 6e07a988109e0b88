// Copies between two strided layouts. Axes come fastest first; steps and starts count elements.
struct Axis {
  ulong count;
  long from_step;
  long to_step;
};

template <class T>
kernel void strided_copy(device const T* from, device T* to, constant Axis* axes,
                         constant uint& axis_count, constant ulong& count,
                         constant long& from_start, constant long& to_start,
                         uint first [[thread_position_in_grid]], uint step [[threads_per_grid]]) {
  for (ulong index = first; index < count; index += step) {
    long source = from_start;
    long target = to_start;
    ulong rest = index;
    for (uint i = 0; i < axis_count; ++i) {
      // Division in 32 bits is several times faster.
      const ulong next = count >> 32 ? rest / axes[i].count : uint(rest) / uint(axes[i].count);
      const long position = rest - next * axes[i].count;
      source += position * axes[i].from_step;
      target += position * axes[i].to_step;
      rest = next;
    }
    to[target] = from[source];
  }
}
