"""Stored results. A rescore adds rows, so a sitting's newest is the one that counts."""

from django.db.models import Max, QuerySet

from itembank.models import Administration, Result


def newest_results(administration: Administration) -> QuerySet[Result]:
    results = Result.objects.filter(sitting__administration=administration)
    return Result.objects.filter(pk__in=results.values("sitting").annotate(newest=Max("pk")).values("newest"))


def was_scored_at_delivery(administration: Administration) -> bool:
    """Adaptive sittings that were imported have no pool, and no result until they are scored."""
    return administration.is_adaptive and administration.sittings.exclude(pool=None).exists()
