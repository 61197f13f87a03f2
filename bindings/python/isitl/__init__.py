"""Melt-pool temperature fields and depths in microseconds. Units are SI.

    model = isitl.Model("316L")  # or isitl.train("runs.csv")
    pool = model.predict(power=200, speed=0.8, spot="80um")
    pool.depth, pool.temperature(points)

Each class wraps the C handle of its name, and the C headers have the details. `c` is the library
itself, with every function declared.
"""

from ._c import (
    DataError,
    DataWarning,
    Error,
    FileError,
    OutOfMemoryError,
    RangeError,
    c,
    quantity,
    text,
)
from ._declarations import (
    Absorption,
    Architecture,
    Centring,
    Criterion,
    DepthFlag,
    DepthGrid,
    DepthScore,
    FileKind,
    FrameValue,
    Map,
    Metric,
    Outcome,
    OutputKind,
    Parameter,
    ParameterFlag,
    Physics,
    PointKind,
    PredictionResult,
    Predictor,
    Property,
    ReaderOption,
    Recipe,
    Reduction,
    Reference,
    Regime,
    Region,
    RunState,
    Statistic,
    Status,
    StepFlag,
    TableKind,
)
from .columns import ColumnMapping, Columns
from .context import Context, backends, default_context
from .dataset import Dataset, Imager
from .depth import Depth, DepthModel, DepthTrainer, Results
from .field import Field, Measurement, Sizes
from .frames import Camera, Frames
from .heat_source import HeatSource
from .material import Material, MaterialProperty, built_in_materials
from .model import Agreement, Model, Predictions, Setting, built_in_models
from .output import Output, check_output, is_same_file
from .picture import Picture, TrainingCurves
from .pool import Pool
from .process import Plan, Planner, Tracks, Verdict, calibrate, outcomes
from .reader import Contents, Reader, StoredArray
from .scan import Path, Scan, Stepper
from .simulation import ParameterInfo, Simulation, known_settings, simulation_parameters
from .sweep import Sweep
from .tables import (
    Column,
    PointTable,
    Runs,
    SettingsTable,
    Table,
    check_setting,
    identify,
    match_tracks,
    replace_file,
)
from .training import Evaluation, Trainer, evaluate, train, transfer

__version__ = text(c.isitl_version())
__all__ = [
    "Absorption",
    "Agreement",
    "Architecture",
    "Camera",
    "Centring",
    "Column",
    "ColumnMapping",
    "Columns",
    "Contents",
    "Context",
    "Criterion",
    "DataError",
    "DataWarning",
    "Dataset",
    "Depth",
    "DepthFlag",
    "DepthGrid",
    "DepthModel",
    "DepthScore",
    "DepthTrainer",
    "Error",
    "Evaluation",
    "Field",
    "FileError",
    "FileKind",
    "FrameValue",
    "Frames",
    "HeatSource",
    "Imager",
    "Map",
    "Material",
    "MaterialProperty",
    "Measurement",
    "Metric",
    "Model",
    "OutOfMemoryError",
    "Outcome",
    "Output",
    "OutputKind",
    "Parameter",
    "ParameterFlag",
    "ParameterInfo",
    "Path",
    "Physics",
    "Picture",
    "Plan",
    "Planner",
    "PointKind",
    "PointTable",
    "Pool",
    "PredictionResult",
    "Predictions",
    "Predictor",
    "Property",
    "RangeError",
    "Reader",
    "ReaderOption",
    "Recipe",
    "Reduction",
    "Reference",
    "Regime",
    "Region",
    "Results",
    "RunState",
    "Runs",
    "Scan",
    "Setting",
    "SettingsTable",
    "Simulation",
    "Sizes",
    "Statistic",
    "Status",
    "StepFlag",
    "Stepper",
    "StoredArray",
    "Sweep",
    "Table",
    "TableKind",
    "Tracks",
    "Trainer",
    "TrainingCurves",
    "Verdict",
    "backends",
    "built_in_materials",
    "built_in_models",
    "c",
    "calibrate",
    "check_output",
    "check_setting",
    "default_context",
    "evaluate",
    "identify",
    "is_same_file",
    "known_settings",
    "match_tracks",
    "outcomes",
    "quantity",
    "replace_file",
    "simulation_parameters",
    "train",
    "transfer",
]
