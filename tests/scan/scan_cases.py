"""The beam, the metal and the paths that both suites of scans use."""

import isitl

SOLIDUS, LIQUIDUS = 1658, 1723
BEAM = {"power": 200, "speed": 1, "spot": 8e-5, "absorptivity": 0.4}
METAL = {"conductivity": 25, "heat_capacity": 5e6}
OPTIONS = "--power 200 --speed 1 --spot 80um --absorptivity 0.4"

# A serpentine with a pause, a change of power, a corner with the beam on, and a spot exposure.
TURNS = {
    "x0": [0, 5e-4, 0, 3e-4, 1e-4],
    "y0": [0, 9e-5, 1.8e-4, 1.8e-4, 3.2e-4],
    "x1": [5e-4, 0, 3e-4, 3e-4, 1e-4],
    "y1": [0, 9e-5, 1.8e-4, 4e-4, 3.2e-4],
    "power": [200, 200, 160, 220, 120],
    "delay": [0, 1e-4, 1.5e-3, 0, 2e-4],
    "exposure": [0, 0, 0, 0, 1.5e-4],
}


def rectangle(**values):
    return isitl.Path.pattern(
        "rectangle", **{"width": 1e-3, "height": 6e-4, "hatch": 1e-4} | values
    )
