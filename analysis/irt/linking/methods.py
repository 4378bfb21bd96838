"""The names of the linking methods. Forms and commands import this, so it loads neither numba nor SciPy."""

from itembank.errors import Refusal

FIXED_ANCHOR = "fixed-anchor"
REGRESSION = "regression"

MOMENT_METHODS = ("mean-mean", "mean-sigma", "robust-mean-sigma", "iterative-mean-sigma")
CURVE_METHODS = ("haebara", "stocking-lord", "haebara-symmetric", "stocking-lord-symmetric")
# Regression depends on which form is called the base, so it is shown beside these but never sets a scale.
SCALE_METHODS = (*MOMENT_METHODS, *CURVE_METHODS)
METHODS = (*SCALE_METHODS, REGRESSION)
CALIBRATION_METHODS = (*SCALE_METHODS, FIXED_ANCHOR)

# Links that rest on the candidates, not on common items.
GROUP_DESIGNS = ("common-persons", "single-group", "equivalent-groups")
MIN_CANDIDATES = 30


def default_method(*, rasch: bool) -> str:
    return "mean-mean" if rasch else "stocking-lord"


def check_method(method: str, allowed: tuple[str, ...] = METHODS) -> None:
    if method not in allowed:
        raise Refusal(f"The linking method must be one of {', '.join(allowed)}, not {method!r}.")
