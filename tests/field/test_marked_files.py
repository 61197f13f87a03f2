"""What VTK and text files say of their own values: cells, ghosts, phases, units and time steps."""

import math
import unittest

from made_up import (
    CENTRES,
    FieldTest,
    centres_of,
    cube,
    image,
    in_keyhole,
    mesh,
    points,
    steps,
    table,
    temperature,
)

EDGES = steps(-320, 100, 20), steps(-100, 100, 10), steps(-80, 30, 10)
CUBES = points(steps(-310, 90, 20), steps(-90, 90, 20), steps(-90, -10, 20))
FLOW3D = "\n my run   t=1.0000E-04\n 2 2 1.000E-04 1.000E-04 2 22 2 10 2 13\n x y z tn f"


def refined(ys):
    """The centres and sides of cells, which are half as large around the pool."""
    cells = []
    for centre in points(steps(-340, 140, 40), ys, steps(-140, -20, 40)):
        near = abs(centre[1]) < 120 and centre[2] > -80 and centre[0] < 120
        cells += [(p, 20) for p in cube(centre, 20)] if near else [(centre, 40)]
    return cells


def fluid(x, y, z):
    return [temperature(x, y, z), not in_keyhole(x, y, z)]


class Cells(FieldTest):
    def test_a_refined_mesh_ends_at_its_corners(self):
        for first in (-140, 20):  # whole, and half
            cells = refined(steps(first, 140, 40))
            values = {"T": [temperature(*centre) for centre, _ in cells]}
            self.is_true(mesh([cube(*cell) for cell in cells], on_cells=values))

    def test_fluents_centres_of_a_refined_mesh(self):
        centres = [centre for centre, _ in refined(steps(-140, 140, 40))]
        header = "x-coordinate,y-coordinate,z-coordinate,temperature,cellnumber"
        self.is_true(table(header, centres, lambda *p: [temperature(*p), 1]))

    def test_a_refined_mesh_with_gas_above_it(self):
        coarse = points(steps(-310, 90, 20), (-110, -90, 90, 110), steps(-90, 30, 20))
        fine = points(steps(-315, 95, 10), steps(-75, 75, 10), steps(-95, 35, 10))
        text = table("x,y,z,T,alpha.metal", coarse + fine, lambda *p: [temperature(*p), p[2] < 0])
        self.assertLess(self.is_true(text)["keyhole_depth_m"], 1e-7)

    def test_unlabelled_centres_under_zero(self):
        self.is_true(table("x,y,z,T", CUBES))

    def test_a_boundary_patch_is_passed_over(self):
        volume = mesh([cube(c, 20) for c in CUBES], None, {"T": [temperature(*c) for c in CUBES]})
        faces = [cube(centre, 20)[4:] for centre in CUBES if centre[2] == -10]
        for values in (None, {"T": [300] * len(faces)}):
            self.is_true(self.blocks(volume, mesh(faces, on_cells=values)))
        self.refuses(self.blocks(volume, mesh([cube((0, 0, -110), 20)])), "lacks T")


class Absent(FieldTest):
    def test_hidden_cells_and_points(self):
        cells, nodes = centres_of(EDGES), points(*EDGES)
        on_cells, on_points = ({"T": [temperature(*p) for p in at]} for at in (cells, nodes))
        hidden_cells = {"vtkGhostType": [32 * (z > 0) for _, _, z in cells]}
        hidden_points = {"vtkGhostType": [2 * (z > 0) for _, _, z in nodes]}
        invalid = {"vtkValidPointMask": [z <= 0 for _, _, z in nodes]}
        for arrays in (
            (None, on_cells | hidden_cells),
            (on_points | hidden_points, None),
            (on_points, hidden_cells),
            (hidden_points, on_cells),
            (on_points | invalid, None),
        ):
            self.assertNotIn("keyhole_depth_m", self.is_true(image(EDGES, *arrays)))

    def test_hidden_cells_as_a_keyhole_and_across_the_pool(self):
        cells = centres_of(EDGES)

        def hiding(hidden):
            values = [9999 if hidden(*c) else temperature(*c) for c in cells]
            return image(
                EDGES, None, {"T": values, "vtkGhostType": [32 * (v > 9e3) for v in values]}
            )

        self.assertAlmostEqual(self.is_true(hiding(in_keyhole))["keyhole_depth_m"], 30e-6, 7)
        self.refuses(hiding(lambda x, y, z: z > 0 or (x < -100 and y > 0)), "marks as absent")

    def test_ghost_layers_with_stale_values(self):
        for name, on_cells in (
            ("vtkGhostType", True),
            ("vtkGhostType", False),
            ("vtkGhostLevels", True),
            ("avtGhostZones", True),
        ):
            pieces = []
            for side in (-1, 1):
                axes = EDGES[0], sorted(side * y for y in steps(-20, 100, 10)), steps(-80, 0, 10)
                places = centres_of(axes) if on_cells else points(*axes)
                ghosts = [side * y < 0 for _, y, _ in places]
                values = [temperature(*p) + 500 * g for p, g in zip(places, ghosts, strict=True)]
                arrays = {"T": values, name: ghosts}
                pieces.append(image(axes, *((None, arrays) if on_cells else (arrays, None))))
            self.is_true(self.blocks(*pieces))

    def test_legacy_vtk_and_a_table_from_paraview(self):
        cells = centres_of(EDGES)
        self.is_true(
            "# vtk DataFile Version 4.2\nt\nASCII\nDATASET STRUCTURED_POINTS\nDIMENSIONS 22 21 12\n"
            f"ORIGIN -320e-6 -100e-6 -80e-6\nSPACING 20e-6 10e-6 10e-6\nCELL_DATA {len(cells)}\n"
            f"FIELD f 2\nT 1 {len(cells)} float\n{' '.join(str(temperature(*c)) for c in cells)}\n"
            f"vtkGhostType 1 {len(cells)} unsigned_char\n"
            + " ".join(str(32 * (c[2] > 0)) for c in cells)
        )
        header = "Points:0,Points:1,Points:2,T,vtkValidPointMask"
        self.is_true(table(header, points(*EDGES), lambda *p: [temperature(*p), p[2] <= 0]))

    def test_elements_that_are_not_active_yet(self):
        centres = CUBES + [(x, y, 10) for x, y, z in CUBES if z == -10]
        cells = [cube(centre, 20) for centre in centres]
        at_corners = [temperature(*p) * (cell[0][2] < 0) for cell in cells for p in cell]
        self.is_true(mesh(cells, {"temperature": at_corners}))
        self.is_true(mesh(cells, None, {"T": [temperature(*c) * (c[2] < 0) for c in centres]}))


class Phases(FieldTest):
    def test_flow3d_with_hot_or_cold_void(self):
        def cold(*p):
            return [299.15, 0] if in_keyhole(*p) else fluid(*p)

        for values, options in ((fluid, ""), (cold, "--surface-z 0")):
            found = self.is_true(table(FLOW3D, points(*CENTRES), values, separator=" "), options)
            self.assertAlmostEqual(found["keyhole_depth_m"], 30e-6, 7)

    def test_other_names_are_used_or_asked_for(self):
        for name in ("metal-vof", "Volume Fraction of Metal", "alpha_metal"):
            self.is_true(table(f"x,y,z,T,{name}", points(*CENTRES), fluid))
        for name in ("f", "alpha1", "phase-2-vof"):
            text = table(f"x,y,z,T,{name}", points(*CENTRES), fluid)
            self.refuses(text, name, "--metal-array")
            self.is_true(text, f"--metal-array {name}")

    def test_two_metals_are_added_up(self):
        def phases(x, y, z):
            return [temperature(x, y, z), z < 0 < y, z < 0 and y < 0, z > 0]

        names, cells = ("T", "alpha.Fe", "alpha.Ni", "alpha.air"), centres_of(EDGES)
        columns = dict(zip(names, zip(*(phases(*c) for c in cells), strict=True), strict=True))
        for text in (table(f"x,y,z,{','.join(names)}", cells, phases), image(EDGES, None, columns)):
            self.refuses(text, "alpha.Fe, alpha.Ni", "commas")
            self.is_true(text, "--metal-array alpha.Fe,alpha.Ni")
            self.refuses(text, "above its gas", options="--metal-array alpha.air")
            self.refuses(text, "does not name", options="--metal-array alpha.Fe")
            self.refuses(text, "each once", options="--metal-array alpha.Fe,alpha.Fe")

    def test_another_programs_regions_are_not_ours(self):
        def zones(x, y, z):
            return [temperature(x, y, z), math.floor(abs(y) / 30)]

        nodes = points(*EDGES[:2], steps(-80, 0, 10))
        columns = zip(*(zones(*p) for p in nodes), strict=True)
        arrays = dict(zip(("temperature", "region"), columns, strict=True))
        self.is_true(image((*EDGES[:2], steps(-80, 0, 10)), arrays))


class Text(FieldTest):
    def test_centimetres_with_no_label(self):
        text = table(FLOW3D, points(*CENTRES), fluid, 1e-4, " ")
        self.refuses(text, "--length-unit cm")
        self.is_true(text, "--length-unit cm")
        self.is_true(text, "--length-unit m", sizes=(0.03, 0.012, 0.005))

    def test_several_time_steps(self):
        step = table(FLOW3D, points(*CENTRES), fluid, separator=" ")
        self.refuses(2 * step, "several time steps")
        self.refuses(2 * table("x,y,z,T", points()), "several time steps")
        first, second = (
            table("x,y,z,T,Time", points()[1:], lambda *p, time=time: [temperature(*p), time])
            for time in (0, 1)
        )
        self.is_true(first)
        self.is_true(table("x,y,z,T,time", points(), lambda *p: [temperature(*p), p[2] == 0]))
        self.refuses(first + second.partition("\n")[2], "several time steps")


if __name__ == "__main__":
    unittest.main(verbosity=2)
