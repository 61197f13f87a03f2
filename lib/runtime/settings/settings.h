/* The registry of process settings. To add one, add it to ITL_SETTINGS. */
#ifndef ITL_RUNTIME_SETTINGS_SETTINGS_H
#define ITL_RUNTIME_SETTINGS_SETTINGS_H

#include <stdbool.h>

#define ITL_ROOM_TEMPERATURE 300.0

/* X(identifier, name, SI unit, lowest, highest, default, aliases, spellings...)
 *
 * The range is far wider than any machine's: it catches a wrong unit, not an unusual process.
 * The aliases are other names that a model or a dataset may store the setting under. Adding one
 * would change the meaning of stored files, so a new way to head a column belongs among the
 * spellings. Those are the fields of itl_spellings (formats/table/vocabulary.h), and firmware omits
 * them. */
/* clang-format off */
#define ITL_SETTINGS(X) \
    X(POWER, "power", "W", 1e-3, 1e5, NAN, \
      "laser power|beam power", \
      .nouns = "power|pwr", \
      .qualifiers = "laser|beam|nominal|set|actual|measured|incident|input|average|avg|mean|p", \
      .ambiguous = "p|pl", \
      .hints = "power|watt") \
    X(SPEED, "speed", "m/s", 0, 30, NAN, \
      "scan speed|scanning speed|velocity|scan velocity", \
      .nouns = "speed|velocity|vel|scanrate|scanningrate", \
      .qualifiers = "laser|beam|scan|scanning|scanner|travel|traverse|mark|marking|welding|" \
                    "nominal|set|actual|v|vs", \
      .ambiguous = "v|vs|vscan", \
      .hints = "speed|veloc") \
    X(SPOT, "spot", "m", 1e-6, 0.02, NAN, \
      "spot size|spot diameter|beam diameter", \
      .nouns = "spot|beamd|beamdia|beamdiam|beamdiameter|beamsize|laserdiameter|focusdiameter|" \
               "focaldiameter|d4sigma|d4\u03c3|d4s", \
      .qualifiers = "laser|beam|focus|focal|size|diameter|diam|dia|nominal|measured|gaussian|" \
                    "1/e2|1/e^2|1/e\u00b2|d", \
      .halves = "spotradius|beamradius|laserradius|focusradius", \
      .hints = "spot|beam|diameter|fwhm") \
    X(POWDER, "powder", "m", 0, 0.005, 0, \
      "powder thickness|layer thickness", \
      .nouns = "powder", \
      .qualifiers = "layer|bed|thickness|height|depth|nominal|of|t", \
      .fallbacks = "layerthickness|layerheight|nominallayerthickness|layerthicknesst|" \
                   "thicknessoflayer", \
      .ambiguous = "layer", \
      .hints = "layer|thickness|powder") \
    X(TIME, "time", "s", 0, 1e5, NAN, \
      "", \
      .nouns = "time") \
    X(PREHEAT, "preheat", "K", 250, 2500, ITL_ROOM_TEMPERATURE, \
      "preheat temperature", \
      .nouns = "preheat|preheating|platetemp|platetemperature|substratetemp|" \
               "substratetemperature|platformtemp|platformtemperature|bedtemp|bedtemperature|" \
               "basetemp|basetemperature|initialtemp|initialtemperature|tplate|tsubstrate|tbed|" \
               "temperatureofplate|temperatureofbaseplate|temperatureofsubstrate", \
      .qualifiers = "base|build|plate|platform|substrate|powder|bed|temperature|temp|t|t0", \
      .ambiguous = "t0", \
      .hints = "temp|preheat") \
    X(ABSORPTIVITY, "absorptivity", "", 1e-3, 1, NAN, \
      "", \
      .nouns = "absorptivity", \
      .qualifiers = "laser")
/* clang-format on */

#define ITL_SETTING_ENUMERATOR(identifier, ...) ITL_SETTING_##identifier,
typedef enum {
    ITL_SETTINGS(ITL_SETTING_ENUMERATOR) ITL_SETTING_COUNT
} itl_setting_id;

typedef struct {
    const char *name, *unit;
    const char *aliases; /* separated by '|' */
    double low, high;
    double usual; /* the default, or NaN */
} itl_known_setting;

extern const itl_known_setting itl_known_settings[ITL_SETTING_COUNT];

/* By its name or an alias, or -1. */
int itl_setting_find(const char *name);

/* Equality of names, in which "Scan Speed" and "velocity" are also "speed", and so on. */
bool itl_same_setting(const char *a, const char *b);

/* Starts the advice that ends a message about an implausible value. A reader that knows that the
 * value had a unit replaces it. */
#define ITL_BARE_NUMBER_ADVICE "; a bare number is SI"

#endif
