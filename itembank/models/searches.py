from django.conf import settings
from django.db import models

from itembank.models.base import CODE_LENGTH, unique


class SavedSearch(models.Model):
    """A person's name for a query string of the item list. It holds no items, so it belongs to no bank."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="saved_searches")
    name = models.CharField(max_length=CODE_LENGTH)
    query = models.CharField(max_length=2000, blank=True)

    class Meta:
        ordering = ["name"]
        verbose_name_plural = "saved searches"
        constraints = [unique("owner", "name", name="search_name_once_for_owner")]

    def __str__(self) -> str:
        return self.name
