from analysis import irt


def warm() -> None:
    items = irt.Items([irt.Item("warm", "rasch", {"a": 1.0, "b": 0.0, "c": 0.0})])
    irt.estimate_abilities([[1]], items, "wle")
