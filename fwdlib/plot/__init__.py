"""Pictures of networks, in the course's colours. Large networks are abbreviated.

A function that takes `ax` draws there, or on a new figure, and returns the axes.
The others make a figure of several panels and return it.
"""

from fwdlib.plot.charts import boundary, compare, roofline
from fwdlib.plot.diagram import network
from fwdlib.plot.grid import Grid, grids
from fwdlib.plot.pictures import images, trace, weights
from fwdlib.plot.style import SIGNED, use_style

__all__ = [
    "SIGNED",
    "Grid",
    "boundary",
    "compare",
    "grids",
    "images",
    "network",
    "roofline",
    "trace",
    "use_style",
    "weights",
]
