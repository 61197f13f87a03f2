/* An imager: decides how fields become images.
 *
 * Whatever is not set is chosen from the fields that it has surveyed. Survey every run, then make a
 * dataset and add them. A host that sees each field only once can skip the survey, if it sets the
 * levels and, for the paper recipe, the window.
 */
#ifndef ISITL_IMAGER_H
#define ISITL_IMAGER_H

#include <isitl/field.h>
#include <isitl/model.h>

ISITL_BEGIN_DECLS

typedef struct isitl_imager isitl_imager;

ISITL_API isitl_status isitl_imager_create(const isitl_context *context, isitl_recipe recipe,
                                           isitl_imager **imager, isitl_error *error);

/* An imager for runs to transfer a model to. For the same alloy, the levels that are set are added
 * to the model's own. For another solidus they replace them. */
ISITL_API isitl_status isitl_imager_create_for(const isitl_model *parent, isitl_imager **imager,
                                               isitl_error *error);

ISITL_API void isitl_imager_destroy(isitl_imager *imager);

/* Rising temperatures. A known solidus is added to them, unless the survey finds it cut off or
 * never reached. For the nested recipe, so is a colder level if some runs do not reach the first.
 *
 * Default, nested: the solidus, the liquidus, and as far out and in as the runs support.
 * Default, paper: five from the solidus to the liquidus. */
ISITL_API isitl_status isitl_imager_set_levels(isitl_imager *imager, const double *levels,
                                               int32_t count, isitl_error *error);

/* `name` may be NULL and `liquidus` 0. Default: what the surveyed fields say. A field with
 * another solidus gets a note, and is refused if this one is its own in Celsius. */
ISITL_API isitl_status isitl_imager_set_alloy(isitl_imager *imager, const char *name,
                                              double solidus, double liquidus, isitl_error *error);

/* The paper recipe's window in pool coordinates: x from, x to, y from, y to.
 * Default: the surveyed pools, and a margin for larger ones. */
ISITL_API isitl_status isitl_imager_set_window(isitl_imager *imager, const double window[4],
                                               isitl_error *error);

ISITL_API isitl_status isitl_imager_survey(isitl_imager *imager, const isitl_field *field,
                                           isitl_error *error);

/* The solidus that was set or found so far, or 0. */
ISITL_API double isitl_imager_solidus(const isitl_imager *imager);

ISITL_END_DECLS
#endif
