#pragma once

#define CROSSWARP_API __attribute__((visibility("default")))
