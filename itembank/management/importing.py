from collections.abc import Iterable

from itembank.management.base import ItembankCommand


class ImportCommand(ItembankCommand):
    def warn(self, warnings: Iterable[str]) -> None:
        for warning in warnings:
            self.stderr.write(warning, style_func=self.style.WARNING)
