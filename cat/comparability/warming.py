from analysis import irt
from cat import engine


def warm() -> None:
    items = irt.Items([irt.Item("only", "rasch", {"a": 1.0, "b": 0.0, "c": 0.0})])
    engine.simulate(engine.Pool(items, engine.Rules(cut=0, max_items=1)), [0.0])
