/* libisitl: melt-pool temperature fields in microseconds. status.h has the conventions. */
#ifndef ISITL_ISITL_H
#define ISITL_ISITL_H

#include <isitl/backend.h>
#include <isitl/build.h>
#include <isitl/camera.h>
#include <isitl/context.h>
#include <isitl/dataset.h>
#include <isitl/depth.h>
#include <isitl/depth_batch.h>
#include <isitl/depth_model.h>
#include <isitl/depth_trainer.h>
#include <isitl/evaluation.h>
#include <isitl/field.h>
#include <isitl/file.h>
#include <isitl/frames.h>
#include <isitl/heat_source.h>
#include <isitl/imager.h>
#include <isitl/material.h>
#include <isitl/model.h>
#include <isitl/path.h>
#include <isitl/planner.h>
#include <isitl/point_table.h>
#include <isitl/pool.h>
#include <isitl/prediction.h>
#include <isitl/reader.h>
#include <isitl/runs.h>
#include <isitl/scan.h>
#include <isitl/settings_table.h>
#include <isitl/simulation.h>
#include <isitl/status.h>
#include <isitl/stepper.h>
#include <isitl/sweep.h>
#include <isitl/table.h>
#include <isitl/tracks.h>
#include <isitl/trainer.h>
#include <isitl/units.h>

#endif
