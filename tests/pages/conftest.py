from tests.labeling.conftest import join, make_campaign, vote

__all__ = ["join", "make_campaign", "vote"]
