#include "scan/schedule/nominal.h"

static constexpr double track_length = 5e-3;
static constexpr int earlier_tracks = 10;

/* Each earlier track is a line source, whose heat has spread in the plane across it. */
double itl_nominal_depth(isitl_stepper *s, const itl_pass *pass, double hatch, double turn)
{
    const itl_medium medium = itl_stepper_medium(s);
    const double period = track_length / pass->vector.speed + turn;
    const double line_energy = pass->segment.power / pass->vector.speed;
    itl_arrival arrival = {.depths = {0, itl_pass_bottom(s, pass, &s->curve)}};
    for (int track = 1; track <= earlier_tracks && hatch > 0; track++) {
        const double grown = 2 * medium.diffusivity * track * period;
        const double across = pass->segment.variance + grown, down = medium.depth_variance + grown;
        for (int i = 0; i < 2; i++)
            arrival.rises[i] +=
                line_energy / (ITL_PI * medium.heat_capacity * sqrt(across * down)) *
                exp(-(itl_square(track * hatch) / across + itl_square(arrival.depths[i]) / down) /
                    2);
    }
    double sizes[ISITL_TRACK_SIZES];
    itl_curve_sizes(s, pass, itl_arrival_preheat(s, &arrival), &s->curve, sizes);
    return sizes[ISITL_DEPTH];
}
