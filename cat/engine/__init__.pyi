from .exposure import find_admission as find_admission
from .pool import Pool as Pool
from .rules import Rules as Rules
from .simulation import simulate as simulate
from .sitting import Sitting as Sitting
from .sitting import trace as trace
from .study import compare_pools as compare_pools
from .weights import Weights as Weights
