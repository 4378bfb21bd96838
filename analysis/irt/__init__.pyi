from .item import Item as Item
from .items import Items as Items
from .population import Population as Population
from .scores import Scores as Scores
from .summed_scores import score_distribution as score_distribution
