"""The limits past which an analysis raises a flag. A bank may change any of them."""

from pydantic import BaseModel, ConfigDict, Field


class Thresholds(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    min_slope: float = Field(default=0.2, ge=0, title="Lowest slope that is not held back")
    stable_responses_rasch: int = Field(default=250, ge=0, title="Responses for a stable Rasch or PCM item")
    stable_responses_2pl: int = Field(default=500, ge=0, title="Responses for a stable 2PL, GPCM or graded item")
    stable_responses_3pl: int = Field(default=1000, ge=0, title="Responses for a stable 3PL or nominal item")
    min_p: float = Field(default=0.25, ge=0, le=1, title="Lowest p")
    max_p: float = Field(default=0.95, ge=0, le=1, title="Highest p")
    min_point_biserial: float = Field(default=0.15, ge=-1, le=1, title="Lowest corrected point-biserial")
    min_mean_square: float = Field(default=0.7, ge=0, title="Lowest infit or outfit")
    max_mean_square: float = Field(default=1.3, ge=1, title="Highest infit or outfit")
    max_rmsd: float = Field(default=0.08, gt=0, title="Largest distance of an item's responses from its curve (RMSD)")
    max_q3: float = Field(default=0.2, gt=0, title="Highest Q3 of a pair of items, above the mean")
    drift_watch: float = Field(default=0.3, gt=0, title="Displacement to watch")
    drift_act: float = Field(default=0.5, gt=0, title="Displacement to act on")
    max_robust_z: float = Field(default=2.7, gt=0, title="Highest robust z of an anchor")
    min_anchors: int = Field(default=20, ge=0, title="Fewest anchors")
    min_anchor_share: float = Field(default=0.2, ge=0, le=1, title="Lowest share of a form that is anchors")
    max_dropped_share: float = Field(default=0.2, ge=0, le=1, title="Highest share of anchors dropped")
    min_dif_group: int = Field(default=200, ge=1, title="Fewest candidates in the smaller DIF group")
    difference_that_matters: float = Field(default=0.5, gt=0, title="Equating difference that matters, in points")

    def stable_responses(self, model: str) -> int:
        """How many responses an item of this model needs before its parameters count as stable."""
        if model in ("rasch", "pcm"):
            return self.stable_responses_rasch
        return self.stable_responses_3pl if model in ("3pl", "nominal") else self.stable_responses_2pl
