/* Reductions over the ranks, through the host's callback, and their agreement on a failure. */
#include "field/parts/part.h"

static isitl_status reduce(const isitl_field *field, isitl_reduction reduction, double *values,
                           size_t count, isitl_error *error)
{
    const int32_t code = field->share.reduce(field->share.user, reduction, values, (int32_t)count);
    return code ? ITL_FAIL(error, ISITL_ERROR_ELSEWHERE, "the host's reduction failed with code %d",
                           code)
                : ISITL_OK;
}

isitl_status itl_field_agree(const isitl_field *field, isitl_status status, isitl_error *error)
{
    if (!field->share.reduce || status == ISITL_ERROR_ELSEWHERE)
        return status;
    double failure = status;
    const isitl_status sent = reduce(field, ISITL_REDUCE_MAX, &failure, 1, status ? NULL : error);
    if (status || sent)
        return status ? status : sent;
    return failure ? ITL_FAIL(error, ISITL_ERROR_ELSEWHERE,
                              "another rank failed (%s), and its message has the cause",
                              isitl_status_text((isitl_status)failure))
                   : ISITL_OK;
}

/* A rank that has failed goes straight to the agreement that ends its call. The others meet it
 * there, because each of their reductions starts with one. */
isitl_status itl_field_combine(const isitl_field *field, isitl_reduction reduction, double *values,
                               size_t count, isitl_error *error)
{
    ITL_TRY(itl_field_agree(field, ISITL_OK, error));
    return field->share.reduce ? reduce(field, reduction, values, count, error) : ISITL_OK;
}
