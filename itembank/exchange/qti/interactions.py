"""An item's interactions as one of the bank's types, with the key that scores as the item's rules do."""

from collections.abc import Iterable
from decimal import Decimal
from string import ascii_uppercase

from lxml.etree import _Element as Element

from itembank.errors import Refusal
from itembank.exchange.qti.rules import Rules
from itembank.exchange.qti.variables import NUMBERS, Variable
from itembank.exchange.questions.from_html import TextReader, make_gap, remove
from itembank.exchange.questions.keys import fit_number, fit_picks, fit_text, number, single_choice
from itembank.exchange.questions.responses import Picks
from itembank.item_types.arranged import Matching, Ordering
from itembank.item_types.choice import InlineChoice, MultipleResponse

FEEDBACK = ("feedbackinline", "feedbackblock", "modalfeedback")


class Interactions:
    """Takes the options out of the body, and leaves there what belongs to the stem."""

    def __init__(self, text: TextReader, elements: list[Element], variables: dict[str, Variable]) -> None:
        self.text, self.question, self.wording = text, text.question, text.question.wording
        self.elements = elements
        try:
            self.responses = [variables[element.get("responseidentifier", "")] for element in elements]
        except KeyError:
            raise Refusal("an interaction has no response declaration") from None
        # What each pick is in the file: a response's name and a value.
        self.meanings: dict[str, tuple[str, str]] = {}
        self.limit = 0
        self.is_essay = elements[0].tag == "extendedtextinteraction"

    def read_options(self) -> None:
        kinds = [str(element.tag).removesuffix("interaction") for element in self.elements]
        readers = {"choice": self._choice, "order": self._order, "match": self._match, "gapmatch": self._gap_match}
        if set(kinds) == {"inlinechoice"}:
            self._inline_choices()
        elif len(kinds) > 1:
            raise Refusal(
                f"it has {len(kinds)} interactions ({', '.join(sorted(set(kinds)))}), and an item here has one"
            )
        elif kinds == ["textentry"]:
            make_gap(self.elements[0], 1)
        elif kinds[0] in readers:
            readers[kinds[0]](self.elements[0], self.responses[0])
        elif kinds != ["extendedtext"]:
            raise Refusal(f"the bank has no type of item for a {kinds[0]} interaction")

    def fit_key(self, rules: Rules, *, trusted: bool) -> None:
        if self.meanings:
            return self._fit_picks(rules, trusted)
        response = self.responses[0]
        if response.cardinality != "single":
            raise Refusal("it takes several typed responses")
        named = rules.named(response)
        if response.base_type in NUMBERS:
            ends = [value for value in named if isinstance(value, Decimal)]
            return fit_number(self.question, lambda value: rules.score({response.name: value}), ends)
        return fit_text(self.question, lambda text: rules.score({response.name: text}), map(str, named))

    def _fit_picks(self, rules: Rules, trusted: bool) -> None:
        declared = {response.name: response for response in self.responses}
        picks_of = {meaning: pick for pick, meaning in self.meanings.items()}

        def score(picks: Picks) -> float:
            meant = [self.meanings[pick] for pick in picks]
            return rules.score(
                {name: each.shaped([value for of, value in meant if of == name]) for name, each in declared.items()}
            )

        def as_picks(name: str, values: Iterable[str | None]) -> Picks:
            return tuple(picks_of[name, value] for value in values if value and (name, value) in picks_of)

        correct = [pick for name, each in declared.items() for pick in as_picks(name, each.correct)]
        first = self.responses[0]
        orders = [as_picks(first.name, [v.text for v in each]) for each in rules.elements if each.tag == "ordered"]
        if self.wording.item_type == Ordering.name:
            correct = correct if sorted(correct) == sorted(self.meanings) else []
        elif len(declared) == 1 and first.cardinality == "single":
            correct = correct[:1]
        fit_picks(
            self.question,
            score,
            correct,
            weights={pick: float(declared[name].worth(value)) for pick, (name, value) in self.meanings.items()},
            limit=self.limit,
            also=[order for order in orders if sorted(order) == sorted(self.meanings)],
            plain=trusted or not rules.elements,
        )

    def _add(self, choice: Element, *, prompt: bool = False, gap: str = "") -> str:
        feedback = list(choice.iter(*FEEDBACK))
        rationale = " ".join(filter(None, map(self.text.inside, feedback)))
        for each in feedback:
            remove(each)
        return self.question.add_option(self.text.inside(choice), prompt=prompt, rationale=rationale, gap=gap)

    def _add_all(self, choices: list[Element], response: Variable, gap: str = "") -> None:
        names = [choice.get("identifier", "") for choice in choices]
        if len(set(names)) < len(names) or not names:
            raise Refusal("two of its options have one identifier" if names else "it has no options")
        for choice, name in zip(choices, names, strict=True):
            self.meanings[self._add(choice, gap=gap)] = (response.name, name)
            remove(choice)

    def _keep_letters(self) -> None:
        """Options that the file names by their letters keep them, in whatever order they are shown."""
        names = {pick: name for pick, (_, name) in self.meanings.items()}
        if sorted(names.values()) == list(ascii_uppercase[: len(names)]):
            self.meanings = {names[pick]: meaning for pick, meaning in self.meanings.items()}
            for option in self.wording.options:
                option["id"] = names[option["id"]]

    def _choice(self, element: Element, response: Variable) -> None:
        self._add_all(list(element.iter("simplechoice")), response)
        self._keep_letters()
        self.wording.item_type = single_choice(self.wording)
        if response.cardinality != "single":
            self.wording.item_type = MultipleResponse.name
            limit = int(number(element.get("maxchoices"), "0"))
            self.limit = limit if len(response.correct) <= limit < len(self.meanings) else 0

    def _order(self, element: Element, response: Variable) -> None:
        self._add_all(list(element.iter("simplechoice")), response)
        self._keep_letters()
        self.wording.item_type = Ordering.name

    def _inline_choices(self) -> None:
        for gap, (element, response) in enumerate(zip(self.elements, self.responses, strict=True), 1):
            self._add_all(list(element.iter("inlinechoice")), response, str(gap))
            make_gap(element, gap)
        self._keep_letters()
        self.wording.item_type = InlineChoice.name

    def _match(self, element: Element, response: Variable) -> None:
        sets = element.findall("simplematchset")
        if len(sets) != 2 or not all(map(len, sets)):
            raise Refusal("a match needs two sets of options")
        sources = [value.split(" ")[0] for value in map(str, response.correct)]
        # Each prompt has one match, so the prompts are the second set if the first repeats in the key.
        turned = len(set(sources)) < len(sources) or len(sources) == len(sets[1]) < len(sets[0])
        prompts = {self._add(each, prompt=True): each.get("identifier") for each in sets[turned]}
        choices = {self._add(each): each.get("identifier") for each in sets[not turned]}
        for row, prompt in prompts.items():
            for letter, choice in choices.items():
                self.meanings[f"{row}-{letter}"] = (
                    response.name,
                    f"{choice} {prompt}" if turned else f"{prompt} {choice}",
                )
        for each in sets:
            remove(each)
        if len(sources) > len(prompts):
            raise Refusal("its key gives a prompt several matches")
        self.wording.item_type = Matching.name

    def _gap_match(self, element: Element, response: Variable) -> None:
        words, gaps = list(element.iter("gaptext", "gapimg")), list(element.iter("gap"))
        if not words or not gaps:
            raise Refusal("it has no gaps, or no words for them")
        for place, gap in enumerate(gaps, 1):
            for word in words:
                pair = f"{word.get('identifier')} {gap.get('identifier')}"
                self.meanings[self._add(word, gap=str(place))] = (response.name, pair)
            make_gap(gap, place)
        for word in words:
            remove(word)
        self.question.notes.append("words that were dragged into gaps are now chosen from a list at each gap")
        self.wording.item_type = InlineChoice.name
