/* The registry of process settings. Tables, datasets, models, simulations, sweeps, the program's
 * options and Python all take their settings from here. docs/architecture.md says how to add one.
 */
#ifndef ITL_RUNTIME_SETTINGS_SETTINGS_H
#define ITL_RUNTIME_SETTINGS_SETTINGS_H

#include <isitl/status.h>

#include <stdbool.h>

#define ITL_ROOM_TEMPERATURE 300.0
#define ITL_DEFAULT_WAVELENGTH 1070e-9 /* of an ytterbium fibre laser */
#define ITL_SAME_WAVELENGTH 0.05       /* a relative difference that changes no absorptivity much */

/* X(identifier, (description), (use in simulations), (spellings))
 *
 * Each group initialises one struct: itl_known_setting below, itl_parameter in
 * physics/parameters.h, and itl_spellings in formats/table/vocabulary.h. Firmware has only the
 * first. A sweep's columns are in this order, and a later setting changes faster. */
/* clang-format off */
#define ITL_SETTINGS(X) \
    X(POWER, \
      ("power", "W", .low = 1e-3, .high = 1e5, .usual = NAN, \
       .aliases = "laser power|beam power"), \
      (ISITL_POWER, "the laser's power", ITL_SWEPT | ITL_REQUIRED), \
      (.nouns = "power|pwr", \
       .qualifiers = "laser|beam|nominal|set|actual|measured|incident|input|average|avg|mean|p", \
       .ambiguous = "p|pl", \
       .hints = "power|watt")) \
    X(SPEED, \
      ("speed", "m/s", .low = 0, .high = 30, .usual = NAN, \
       .aliases = "scan speed|scanning speed|velocity|scan velocity"), \
      (ISITL_SPEED, "the scan speed", ITL_SWEPT | ITL_REQUIRED, .low = 1e-5), \
      (.nouns = "speed|velocity|vel|scanrate|scanningrate", \
       .qualifiers = "laser|beam|scan|scanning|scanner|travel|traverse|mark|marking|welding|" \
                     "nominal|set|actual|v|vs", \
       .ambiguous = "v|vs|vscan", \
       .hints = "speed|veloc")) \
    X(SPOT, \
      ("spot", "m", .low = 1e-6, .high = 0.02, .usual = NAN, \
       .aliases = "spot size|spot diameter|beam diameter"), \
      (ISITL_SPOT, "the beam's 1/e^2 diameter", ITL_SWEPT | ITL_REQUIRED), \
      (.nouns = "spot|beamd|beamdia|beamdiam|beamdiameter|beamsize|laserdiameter|focusdiameter|" \
                "focaldiameter|d4sigma|d4\u03c3|d4s", \
       .qualifiers = "laser|beam|focus|focal|size|diameter|diam|dia|nominal|measured|gaussian|" \
                     "1/e2|1/e^2|1/e\u00b2|d", \
       .halves = "spotradius|beamradius|laserradius|focusradius", \
       .hints = "spot|beam|diameter|fwhm")) \
    X(POWDER, \
      ("powder", "m", .low = 0, .high = 0.005, .usual = 0, \
       .aliases = "powder thickness|layer thickness"), \
      (ISITL_POWDER, "the thickness of the powder layer", ITL_SWEPT | ITL_FLUID_ONLY, \
       .high = 3e-4), \
      (.nouns = "powder", \
       .qualifiers = "layer|bed|thickness|height|depth|nominal|of|t", \
       .fallbacks = "layerthickness|layerheight|nominallayerthickness|layerthicknesst|" \
                    "thicknessoflayer", \
       .ambiguous = "layer", \
       .hints = "layer|thickness|powder")) \
    X(ABSORPTIVITY, \
      ("absorptivity", "", .low = 1e-3, .high = 1, .usual = NAN), \
      (ISITL_ABSORPTIVITY, "a constant share of the light that is absorbed", ITL_SWEPT), \
      (.nouns = "absorptivity", \
       .qualifiers = "laser")) \
    X(SOURCE_DEPTH, \
      ("source_depth", "m", .low = 0, .high = 0.02, .usual = 0), \
      (ISITL_SOURCE_DEPTH, "the depth at which the heat source falls to 1/e^2", \
       ITL_SWEPT | ITL_CONDUCTION_ONLY), \
      (.nouns = "sourcedepth")) \
    X(TIME, \
      ("time", "s", .low = 0, .high = 1e5, .usual = INFINITY), \
      (ISITL_TIME, "the time since the beam came on", .low = 1e-9, .high = INFINITY), \
      (.nouns = "time")) \
    X(PREHEAT, \
      ("preheat", "K", .low = 250, .high = 3500, .usual = ITL_ROOM_TEMPERATURE, \
       .aliases = "preheat temperature"), \
      (ISITL_PREHEAT, "the plate's temperature before the beam arrives", ITL_SWEPT), \
      (.nouns = "preheat|preheating|platetemp|platetemperature|substratetemp|" \
                "substratetemperature|platformtemp|platformtemperature|bedtemp|bedtemperature|" \
                "basetemp|basetemperature|initialtemp|initialtemperature|tplate|tsubstrate|tbed|" \
                "temperatureofplate|temperatureofbaseplate|temperatureofsubstrate", \
       .qualifiers = "base|build|plate|platform|substrate|powder|bed|temperature|temp|t|t0", \
       .ambiguous = "t0", \
       .hints = "temp|preheat")) \
    X(WAVELENGTH, \
      ("wavelength", "m", .low = 1e-7, .high = 1e-4, .usual = NAN), \
      (ISITL_PARAMETER_WAVELENGTH, "the laser's wavelength, by default 1070 nm", ITL_SWEPT), \
      (.nouns = "wavelength", \
       .qualifiers = "laser")) \
    X(CORE_SHARE, \
      ("core_share", "", .low = 0, .high = 1, .usual = NAN), \
      (ISITL_PARAMETER_CORE_SHARE, "the share of a ring beam's power that is in its core", \
       ITL_SWEPT), \
      (.nouns = "coreshare")) \
    X(RING_WIDTH, \
      ("ring_width", "", .low = 0.05, .high = 0.5, .usual = NAN), \
      (ISITL_PARAMETER_RING_WIDTH, "the thickness of a ring beam's ring, as a share of the spot", \
       ITL_SWEPT), \
      (.nouns = "ringwidth")) \
    X(CORE_WIDTH, \
      ("core_width", "", .low = 0.05, .high = 1, .usual = NAN), \
      (ISITL_PARAMETER_CORE_WIDTH, "the diameter of a ring beam's core, as a share of the spot", \
       ITL_SWEPT), \
      (.nouns = "corewidth"))
/* clang-format on */

/* Takes a group out of its brackets: ITL_UNPACK group. */
#define ITL_UNPACK(...) __VA_ARGS__

#define ITL_SETTING_ENUMERATOR(identifier, ...) ITL_SETTING_##identifier,
typedef enum {
    ITL_SETTINGS(ITL_SETTING_ENUMERATOR) ITL_SETTING_COUNT
} itl_setting_id;

typedef struct {
    const char *name, *unit; /* the unit is SI */
    /* Far wider than any machine's range: it catches a wrong unit, not an unusual process. */
    double low, high;
    double usual; /* the default, or NaN */
    /* Other names that a model or a dataset may store it under, separated by '|', or NULL. A new
     * one would change the meaning of stored files, so add to the spellings instead. */
    const char *aliases;
} itl_known_setting;

extern const itl_known_setting itl_known_settings[ITL_SETTING_COUNT];

/* By its name or an alias, or -1. */
int itl_setting_find(const char *name);

/* Equality of names, in which "Scan Speed" and "velocity" are also "speed", and so on. */
bool itl_same_setting(const char *a, const char *b);

/* isitl_setting_check, for a value in a stored file. The file may be older than the setting's entry
 * here, so a setting of that name in another unit is the user's own, and has no range. */
isitl_status itl_stored_setting_check(const char *name, const char *unit, double value,
                                      isitl_error *error);

/* Starts the advice that ends a message about an implausible value. A reader that knows that the
 * value had a unit replaces it. */
#define ITL_BARE_NUMBER_ADVICE "; a bare number is SI"

#endif
