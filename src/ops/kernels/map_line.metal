// A map whose axes merge into one.
#include "store.h"

struct Plan {
  cw::Units units;
  cw::Walk walk;
};

kernel void map_line(CW_ARRAY_PARAMETERS device cw::Out* out, constant cw::Values& values,
                     constant Plan& plan,
                     CW_POSITION_PARAMETERS) {
  using namespace cw;
  const Thread self(plan.units, group, in_group);
  constant Axis& axis = plan.walk.axes[0];
  const Row row{{CW_ARRAYS values}, plan.units.start, axis};
  store_batch(row, out, self.unit * (batch * lanes) + self.lane, axis.length);
}
