from .benchmark import Report as Report
from .benchmark import bench as bench
from .dataset_stats import Stats as Stats
from .dataset_stats import stats as stats
from .results import GenerationResult as GenerationResult
from .results import Result as Result
