from django.conf import settings
from django.db import models

from itembank.models.banks import Bank
from itembank.models.base import CODE_LENGTH, BankRecord, one_of, unique
from itembank.models.content import ContentCode


class Stimulus(BankRecord):
    """A passage or case that a set of items shares. Each revision keeps its own copy of the text."""

    bank = models.ForeignKey(Bank, models.PROTECT, related_name="stimuli")
    code = models.CharField(max_length=CODE_LENGTH)
    text = models.TextField(blank=True)

    class Meta:
        verbose_name_plural = "stimuli"
        constraints = [unique("bank", "code", name="stimulus_code_once_in_bank")]

    def __str__(self) -> str:
        return self.code


class ItemStatus(models.TextChoices):
    DRAFT = "draft"
    REVIEW = "review", "In review"
    APPROVED = "approved"
    PRETEST = "pretest"
    OPERATIONAL = "operational"
    RESTING = "resting"
    RETIRED = "retired"


USABLE_STATUSES = (ItemStatus.APPROVED, ItemStatus.PRETEST, ItemStatus.OPERATIONAL)


class Item(BankRecord):
    """An item's stable identity. `live` is its last approved revision; `latest` may be newer."""

    bank = models.ForeignKey(Bank, models.PROTECT, related_name="items")
    code = models.CharField(max_length=CODE_LENGTH)
    status = models.CharField(max_length=20, choices=ItemStatus, default=ItemStatus.DRAFT)
    latest = models.ForeignKey("Revision", models.PROTECT, null=True, related_name="+")
    live = models.ForeignKey("Revision", models.PROTECT, null=True, blank=True, related_name="+")
    content = models.ForeignKey(ContentCode, models.PROTECT, null=True, blank=True, related_name="items")
    other_codes = models.ManyToManyField(ContentCode, blank=True, related_name="classified_items")
    attributes = models.JSONField(default=dict, blank=True)
    stimulus = models.ForeignKey(Stimulus, models.PROTECT, null=True, blank=True, related_name="items")
    enemies = models.ManyToManyField("self", blank=True)
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )
    variant_of = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="variants")
    blocked_reason = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            unique("bank", "code", name="item_code_once_in_bank"),
            one_of("status", ItemStatus, "known_item_status"),
        ]
        indexes = [
            models.Index(fields=["bank"], condition=~models.Q(blocked_reason=""), name="blocked_items"),
            models.Index(fields=["bank", "content", "status"], name="items_by_content_and_status"),
            models.Index(fields=["owner", "bank"], condition=models.Q(owner__isnull=False), name="owned_items"),
        ]

    def __str__(self) -> str:
        return self.code


# The fields of a revision that say what the item is.
WORDING = (
    *("item_type", "stimulus_text", "stem", "options", "key", "unit", "rubric", "max_score"),
    *("rationale", "references"),
)


class Change(models.TextChoices):
    EDITORIAL = "editorial"
    SUBSTANCE = "substance", "Of substance"


class Revision(BankRecord):
    """An item's wording and key at one time. With no stem, the text is held elsewhere.

    Revisions of one `generation` differ only editorially, so they share responses, scoring rules and
    parameters. A change of substance starts the next generation.
    """

    bank_path = "item__bank"

    item = models.ForeignKey(Item, models.PROTECT, related_name="revisions")
    number = models.PositiveIntegerField(default=1)
    generation = models.PositiveIntegerField(default=1)
    item_type = models.CharField(max_length=30, default="score-only")
    # The stimulus as it was when this revision was written.
    stimulus_text = models.TextField(blank=True)
    stem = models.TextField(blank=True)
    # [{"id": "A", "text": "...", "rationale": "..."}], in the order shown. Keys and answers name options by id.
    options = models.JSONField(default=list, blank=True)
    key = models.JSONField(default=dict, blank=True)
    # Shown after the box for a number.
    unit = models.CharField(max_length=40, blank=True)
    # [{"points": 2, "text": "..."}], for those who mark a constructed response.
    rubric = models.JSONField(default=list, blank=True)
    # Empty where nothing has declared it.
    max_score = models.PositiveSmallIntegerField(null=True, blank=True)
    rationale = models.TextField(blank=True)
    references = models.TextField(blank=True)
    # The writer's decision on how this differs from the revision in use.
    change = models.CharField(max_length=10, choices=Change, blank=True)
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )
    submitted = models.BooleanField(default=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [unique("item", "number", name="revision_number_once")]
        # Imported rows have no author. In a full index they would make SQLite judge it useless, and scan the table.
        indexes = [
            models.Index(fields=["author", "item"], condition=models.Q(author__isnull=False), name="written_revisions")
        ]

    def __str__(self) -> str:
        return f"{self.item} revision {self.number}"

    @property
    def lineage(self) -> tuple[int, int]:
        """Equal for revisions that are the same item in substance."""
        return self.item_id, self.generation

    @property
    def shown_texts(self) -> list[str]:
        """The Markdown that a candidate sees."""
        return [self.stimulus_text, self.stem, *(option["text"] for option in self.options)]

    @property
    def texts(self) -> list[str]:
        """All of its Markdown."""
        reasons = [option.get("rationale", "") for option in self.options]
        return [*self.shown_texts, *reasons, *(level["text"] for level in self.rubric), self.rationale, self.references]
