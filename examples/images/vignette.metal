const float2 from_centre = float2(x, y) / float2(width, height) - 0.5;
return pixel.rgb * (1 - strength * length_squared(from_centre));
