"""What every detector offers, so that the command line and the explorer can run any of them."""

import warnings
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Self

from sklearn.utils.validation import check_is_fitted

from stratwidgets._estimator import CloudEstimator
from stratwidgets._types import Floats, Ints
from stratwidgets.anomalies.labels import Label, ScaleWarning, label_columns
from stratwidgets.inputs import as_row
from stratwidgets.neighbors import Metric, Search
from stratwidgets.public import public


@public
class Parameter(NamedTuple):
    """A number that users may set, on the command line or with a control.

    >>> sw.LocalPCADetector.PARAMETERS["radius"].is_length
    True
    """

    kind: type[int] | type[float]
    help: str
    is_length: bool = False


DIM = Parameter(int, "1 for curves, 2 for surfaces")


@public
class Evidence(NamedTuple):
    """Something that was measured at a point. It counts if it exceeds the threshold.

    >>> sw.Evidence("second bar", value=0.3, threshold=0.2).counts
    True
    """

    name: str
    value: float
    threshold: float

    @property
    def counts(self) -> bool:
        return self.value > self.threshold


@public
@dataclass(frozen=True, eq=False)
class Inspection:
    """Why a point has its label. `neighborhood` holds the rows that were looked at.

    >>> sw.LocalPCADetector(0.3, dim=2).fit(sw.datasets.disc(500)).inspect(0).verdict
    '0.0% of the variance lies beyond 2 axes, and up to 5% may: manifold'
    """

    index: int
    label: Label
    verdict: str
    neighborhood: Ints = field(repr=False)
    evidence: tuple[Evidence, ...]


@public
class Detector(CloudEstimator):
    """The base of all detectors. A subclass gives `TITLE`, `PARAMETERS`, `_fit` and `_explain`.

    `_fit` sets `labels_`, `scores_` (higher is more singular), and for each of the parameters
    the value that it used, under that name with an underscore after it.

    >>> list(sw.MultiscaleDetector().fit(sw.datasets.sphere(600, dim=1)).result_columns())
    ['label', 'class', 'score', 'pvalue', 'dim']
    """

    TITLE: ClassVar[str]
    PARAMETERS: ClassVar[dict[str, Parameter]]

    scores_: Floats
    metric: Metric
    #: Why the labels are not to be trusted, if there is a reason.
    doubt_ = ""

    def fit(self, X: Any, y: Any = None) -> Self:
        """Label each row of `X`: an array, list, data frame or mesh. `y` is ignored."""
        if self.fit_quietly(X).doubt_:
            warnings.warn(self.doubt_, ScaleWarning, stacklevel=2)
        return self

    def fit_quietly(self, X: Any) -> Self:
        """`fit` with no warning, for a caller that shows `doubt_` itself."""
        return self._fit_with(X)

    def inspect(self, index: int) -> Any:
        """Why the point in this row has its label."""
        check_is_fitted(self)
        return self._explain(as_row(index, len(self.labels_)))

    def result_columns(self) -> dict[str, Any]:
        """The results, by their names as columns of a table."""
        check_is_fitted(self)
        return label_columns(self.labels_) | self._own_columns()

    def plainest_row(self) -> int:
        """The point that is most plainly singular."""
        return int(self.scores_.argmax())

    def sample_labels(self, search: Search, rows: Ints) -> tuple[Ints, bool] | None:
        """For the explorer: quick labels of these random rows, and whether `fit` gives the same."""
        return None

    def _own_columns(self) -> dict[str, Any]:
        return {"score": self.scores_}

    def _explain(self, row: int) -> Any:
        """An `Inspection`, or a result of the detector's own that has the same fields."""
        raise NotImplementedError
