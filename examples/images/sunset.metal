// Paints the picture that the other examples start from. It uses only the position.
const float2 p = float2(x, y) / height;
const float horizon = 0.66;
const bool is_water = p.y > horizon;
const float depth = p.y - horizon;
const float2 seen = is_water ? float2(p.x + 0.1 * depth * sin(depth * 230), horizon - depth) : p;

float3 colour = mix(float3(0.15, 0.35, 0.8), float3(1, 0.6, 0.3), seen.y / horizon);
colour =
    mix(float3(1, 0.95, 0.6), colour, smoothstep(0.11, 0.12, distance(seen, float2(0.9, 0.3))));
for (int ridge = 0; ridge < 3; ++ridge) {
  const float along = seen.x * (4 + 2 * ridge) + 2 * ridge;
  const float top = 0.42 + 0.08 * ridge + 0.05 * sin(along) + 0.02 * abs(sin(3.7 * along));
  const float3 hill = mix(float3(0.6, 0.3, 0.5), float3(0.05, 0.25, 0.15), ridge / 2.0);
  colour = mix(colour, hill, smoothstep(top, top + 0.006, seen.y));
}
return is_water ? colour * float3(0.7, 0.85, 1) + 0.05 : colour;
