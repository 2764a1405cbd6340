"""The words that people write for nothing, for yes and no, and for a verdict. All are in lower case."""

MISSING = ["", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-", "\\n"]
YES = ["true", "yes", "1", "1.0", "y", "t", "是", "wahr", "vrai", "ja", "oui"]
NO = ["false", "no", "0", "0.0", "n", "f", "否", "falsch", "faux", "nein", "non"]
# Unlike a yes or a no, these are a verdict under whatever header they stand.
FOR = [
    *("like", "liked", "up", "upvote", "thumbs up", "thumbs_up", "👍", "喜欢", "good", "recommended"),
    *("positive", "trust", "friend", "accepted", "+", "+1"),
]
AGAINST = [
    *(
        "dislike",
        "disliked",
        "down",
        "downvote",
        "thumbs down",
        "thumbs_down",
        "👎",
        "不喜欢",
        "bad",
        "not recommended",
    ),
    *("negative", "distrust", "foe", "enemy", "declined", "rejected", "hate", "not interested", "not_interested"),
    *("hated", "blocked"),
]
