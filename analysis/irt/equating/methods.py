"""The names of the equating methods, for pages and commands that must not load the mathematics."""

IRT_METHODS = ("true-score", "observed-score")
SMALL_GROUP_METHODS = ("circle-arc", "identity")
GROUP_METHODS = ("mean", "linear", "equipercentile", *SMALL_GROUP_METHODS)
ANCHOR_METHODS = (
    "tucker",
    "levine",
    "levine-true",
    "chained-linear",
    "chained-equipercentile",
    "frequency-estimation",
    *SMALL_GROUP_METHODS,
)
PERCENTILE_METHODS = ("equipercentile", "chained-equipercentile", "frequency-estimation")
MAX_REPLICATIONS = 20_000
