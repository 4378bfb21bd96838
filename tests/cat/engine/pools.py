import numpy as np

from analysis import irt


def mixed_items(rng, size, models=("2pl", "3pl", "gpcm", "grm", "pcm")):
    def item(number):
        model, a = models[number % len(models)], float(rng.lognormal(0.1, 0.3))
        if model in ("2pl", "3pl"):
            values = {"a": a, "b": rng.normal(), "c": 0.2 * (model == "3pl")}
        else:
            steps = np.sort(rng.normal(size=rng.integers(2, 5))) + rng.normal(0, 0.5)
            values = {"a": 1.0 if model == "pcm" else a} | {f"b{k}": step for k, step in enumerate(steps.tolist(), 1)}
        return irt.Item(f"M{number:03}", model, values)

    return irt.Items(map(item, range(size)))


def log_likelihood(items, scores, theta):
    return np.log(items.probabilities(theta)[:, np.arange(len(items)), scores]).sum(axis=1)


def random_score(rng, pool, code):
    return int(rng.integers(len(pool.items[code].locations) + 1))


def paths(pool, tests):
    """Each simulated test's item codes."""
    return [[pool.items.codes[item] for item in row if item >= 0] for row in tests.items.tolist()]
