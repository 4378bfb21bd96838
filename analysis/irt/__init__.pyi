from .item import Item as Item
from .items import Items as Items
from .population import Population as Population
from .scores import Scores as Scores
from .scoring.abilities import Abilities as Abilities
from .scoring.abilities import estimate_abilities as estimate_abilities
from .scoring.abilities import posteriors as posteriors
from .summed_scores import score_distribution as score_distribution
