float4 sum = 0;
for (int dy = -radius; dy <= radius; ++dy) {
  for (int dx = -radius; dx <= radius; ++dx) sum += at(dx, dy);
}
return sum / ((2 * radius + 1) * (2 * radius + 1));
