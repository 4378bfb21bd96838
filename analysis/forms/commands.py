"""What the commands on blueprints and forms share."""

from abc import abstractmethod
from argparse import ArgumentParser
from typing import Any

from analysis import assembly
from analysis.forms import measurement
from analysis.forms.drafts import open_draft, roles_of
from itembank.actors import OPERATOR
from itembank.management.base import ItembankCommand, Options, Reply, RunCommand
from itembank.models import Bank, Form, ItemRole
from itembank.plain import plain


class GoalCommand(RunCommand):
    """A run on a blueprint. Each of `settings` is also the name of an option."""

    settings: tuple[str, ...]

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bank")
        parser.add_argument("blueprint")
        parser.add_argument("--count", type=int, help="The number of parallel forms (1).")
        parser.add_argument("--theta", type=float, nargs="+", help="Where the goal is (the passing standard, or 0).")
        parser.add_argument("--targets", type=float, nargs="+", help="One target for all points, or one for each.")
        parser.add_argument("--errors", type=float, nargs="+", help="Target standard errors, in place of information.")
        parser.add_argument("--time-limit", type=float, metavar="SECONDS", help="For the solver (60).")
        super().add_arguments(parser)

    def request(self, options: Options) -> tuple[Bank, dict[str, Any]]:
        names = ("blueprint", "count", "theta", "targets", "errors", "time_limit", *self.settings)
        return self.find_bank(options["bank"]), {name: options[name] for name in names}


class FormCommand(ItembankCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bank")
        parser.add_argument("form")

    def act(self, options: Options) -> Reply:
        return self.act_on(OPERATOR.find(self.find_bank(options["bank"]).forms.all(), code=options["form"]), options)

    @abstractmethod
    def act_on(self, form: Form, options: Options) -> Reply: ...


def describe_form(form: Form, cut: float | None = None) -> Reply:
    """Its items, how it stands against its blueprint, and how it measures where its items have parameters."""
    roles = roles_of(form)
    checks = form.blueprint_checks if form.frozen_at else plain(open_draft(form).checks())
    unmet = [f"  {c['constraint']} needs {c['needs']}, and has {c['has']}." for c in checks if not c["met"]]
    lines = [f"{form} is {'published' if form.frozen_at else 'a draft'}, with {len(roles)} items."]
    if unmet or form.blueprint:
        lines += ["It does not meet its blueprint:" if unmet else f"It meets the blueprint {form.blueprint}.", *unmet]
    data = {"form": form.code, "published": bool(form.frozen_at), "content_hash": form.content_hash}
    data |= {"items": list(roles), "roles": list(roles.values()), "checks": checks, "meets_blueprint": not unmet}
    scored = form.entries.exclude(role=ItemRole.PRETEST)
    if scored.exists() and not scored.filter(parameters=None).exists():
        cut = measurement.default_cut(form) if cut is None else cut
        profile = assembly.profile_form(measurement.scored_items(form), cut=cut)
        facts = measurement.profile_facts(profile).values
        lines += [
            f"{label}: {value:.3f}" if isinstance(value, float) else f"{label}: {value}" for label, value in facts
        ]
        data |= {"cut": cut, **plain(profile)}
    return Reply("\n".join(lines), data)
