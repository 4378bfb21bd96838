"""Every table of the product. The rules that a constraint cannot state are triggers, in `itembank.guards`."""

from .audit import AuditEvent as AuditEvent
from .banks import Bank as Bank
from .banks import Membership as Membership
from .banks import Role as Role
from .blueprints import Blueprint as Blueprint
from .blueprints import WritingNeed as WritingNeed
from .content import ContentCode as ContentCode
from .exams import Exam as Exam
from .exams import ExamRules as ExamRules
from .exams import PassingStandard as PassingStandard
from .filters import SittingFilter as SittingFilter
from .forms import ConversionTable as ConversionTable
from .forms import Form as Form
from .forms import FormEntry as FormEntry
from .item_sets import ItemRole as ItemRole
from .items import Item as Item
from .items import ItemStatus as ItemStatus
from .items import Revision as Revision
from .items import Stimulus as Stimulus
from .parameters import ParameterStatus as ParameterStatus
from .parameters import ParameterVersion as ParameterVersion
from .pools import Pool as Pool
from .pools import PoolEntry as PoolEntry
from .results import Result as Result
from .runs import Run as Run
from .runs import RunStatus as RunStatus
from .scoring_rules import Remedy as Remedy
from .scoring_rules import ScoringRule as ScoringRule
from .sittings import Administration as Administration
from .sittings import Candidate as Candidate
from .sittings import Sitting as Sitting
from .sittings import SittingStatus as SittingStatus
from .statistics import Decision
from .statistics import ItemStatistics as ItemStatistics
