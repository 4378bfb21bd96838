from importlib import import_module

from django.apps import AppConfig

# Each of these registers its kinds of run, pages and panels when it is imported.
REGISTRATIONS = [
    "analysis.item_analysis.registration",
    "analysis.calibration.registration",
    "analysis.parameters.registration",
    "analysis.linking.registration",
    "analysis.scoring.registration",
    "analysis.equating.registration",
    "analysis.forms.registration",
]


class AnalysisConfig(AppConfig):
    name = "analysis"

    def ready(self) -> None:
        for module in REGISTRATIONS:
            import_module(module)
