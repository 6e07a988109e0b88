dot(pixel.rgb, float3(0.299, 0.587, 0.114))
