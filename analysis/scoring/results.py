"""Stored results. A rescore adds rows, so a sitting's newest is the one that counts."""

from django.db.models import Max, QuerySet

from itembank.models import Administration, Result


def newest_results(administration: Administration) -> QuerySet[Result]:
    results = Result.objects.filter(sitting__administration=administration)
    return Result.objects.filter(pk__in=results.values("sitting").annotate(newest=Max("pk")).values("newest"))
