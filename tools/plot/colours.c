/* Colours, made in Björn Ottosson's Oklab space so that equal steps of value look equal. */
#include "plot/canvas.h"

static double encoded(double linear)
{
    linear = fmin(fmax(linear, 0), 1);
    return linear < 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055;
}

static colour from_oklab(double lightness, double chroma, double degrees)
{
    const double a = chroma * cos(degrees * M_PI / 180), b = chroma * sin(degrees * M_PI / 180);
    const double l = pow(lightness + 0.3963377774 * a + 0.2158037573 * b, 3),
                 m = pow(lightness - 0.1055613458 * a - 0.0638541728 * b, 3),
                 s = pow(lightness - 0.0894841775 * a - 1.2914855480 * b, 3);
    return (colour){encoded(4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s),
                    encoded(-1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s),
                    encoded(-0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s)};
}

/* Lightness rises evenly with the value, or falls evenly from the middle to both ends. */
colour scale_colour(scale s, double value)
{
    if (s.open_below && value < s.low)
        return (colour){0.86, 0.86, 0.88};
    const double share = fmin(fmax((value - s.low) / (s.high - s.low), 0), 1),
                 away = fabs(2 * share - 1);
    return s.diverging ? from_oklab(0.96 - 0.5 * away, 0.15 * away, share < 0.5 ? 258 : 28)
                       : from_oklab(0.24 + 0.7 * share, 0.11 + 0.055 * sin(M_PI * share),
                                    280 + 185 * share);
}

colour series_colour(int index)
{
    return from_oklab(0.58, 0.14, 255 + 137.5 * index);
}
