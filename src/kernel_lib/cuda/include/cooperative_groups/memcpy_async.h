// Cooperative groups are always declared: see device/groups.
#pragma once
