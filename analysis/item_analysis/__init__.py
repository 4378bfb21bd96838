"""Item analysis and model comparison as stored runs, and the decisions that follow from them."""
