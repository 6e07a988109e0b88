"""The array operations on Dask arrays. It is imported only once one is met.

Each builds a graph whose tasks call the ordinary operation on blocks. docs/dask.md has the rules.
"""

from crosswarp._dask.maps import map, map_reduce
from crosswarp._dask.scatter import gather, scatter
from crosswarp._dask.stencils import index_map

__all__ = ["gather", "index_map", "map", "map_reduce", "scatter"]
