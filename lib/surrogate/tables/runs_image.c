/* Surveying and imaging the fields of a table of runs. */
#include "surrogate/imaging/dataset.h"
#include "surrogate/tables/runs_visit.h"

static isitl_status to_imager(const itl_runs_visit *v, int32_t row, const isitl_field *field,
                              const double *values, isitl_error *error)
{
    (void)row, (void)values;
    return isitl_imager_survey(v->target, field, error);
}

isitl_status isitl_runs_survey(const isitl_runs *runs, isitl_imager *imager, isitl_error *error)
{
    ITL_REQUIRE(runs && imager, error);
    itl_runs_visit v;
    ITL_TRY(itl_runs_visit_init(runs, imager, &v, error));
    return itl_runs_each_field(&v, "reading", to_imager, error);
}

static isitl_status to_dataset(const itl_runs_visit *v, int32_t row, const isitl_field *field,
                               const double *values, isitl_error *error)
{
    return itl_dataset_fill(v->target, row, field, values, v->runs->numbers[row], error);
}

static isitl_status fill_dataset(const isitl_runs *runs, isitl_dataset *dataset, isitl_error *error)
{
    itl_runs_visit v;
    ITL_TRY(itl_runs_visit_init(runs, dataset, &v, error));
    for (int32_t i = 0; i < v.count; i++)
        ITL_TRY_IN(isitl_dataset_add_setting(dataset, isitl_runs_setting_name(runs, i),
                                             v.as[i].unit, error),
                   error, "%s", runs->table->path);
    v.concurrent = true;
    ITL_TRY(itl_dataset_reserve(dataset, runs->count, error));
    ITL_TRY(itl_runs_each_field(&v, "imaging", to_dataset, error));
    dataset->count = runs->count;
    return ISITL_OK;
}

isitl_status isitl_runs_image(const isitl_runs *runs, const isitl_imager *imager,
                              isitl_dataset **dataset, isitl_error *error)
{
    ITL_TRY(isitl_dataset_create(imager, dataset, error));
    const isitl_status status =
        runs ? fill_dataset(runs, *dataset, error)
             : ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "%s needs runs", __func__);
    if (status != ISITL_OK) {
        isitl_dataset_destroy(*dataset);
        *dataset = NULL;
    }
    return status;
}
