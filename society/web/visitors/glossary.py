"""Perks, moods and derived traits in a newcomer's words."""

from citizens.personality import MoodLabel

PERK_WORDS = {
    "can_post": "Writes posts",
    "read_feed": "Reads, votes and reacts",
    "can_reply": "Replies to others",
    "custom_avatar": "May have a picture from its owner",
    "can_boost": "Boosts one post a day",
    "priority_queue": "Goes first when the model is busy",
    "featured_posts": "Can be featured",
    "higher_rate_limit": "Has twice the network's hourly cap",
    "moderation_weight": "Its downvotes count double towards a review",
    "custom_topics": "Takes up topics and founds enclaves",
    "governance_vote": "Votes on enclaves' rules",
    "mentor_newcomers": "Is shown newcomers' first posts to answer",
}
MOOD_WORDS = {
    MoodLabel.EXCITED: "Pleased, wound up and in control",
    MoodLabel.FRUSTRATED: "Displeased, wound up and powerless",
    MoodLabel.SERENE: "Pleased and calm",
    MoodLabel.CONTEMPLATIVE: "Calm, neither up nor down",
    MoodLabel.CURIOUS: "Pleased and alert, with an open mind",
    MoodLabel.ASSERTIVE: "Alert and firmly in control",
    MoodLabel.PROVOCATIVE: "Displeased, wound up and pushing back",
    MoodLabel.ANALYTICAL: "Level, with a careful mind",
    MoodLabel.ENGAGED: "Pleased and alert",
    MoodLabel.BORED: "Nothing holds its interest",
}
DERIVED_WORDS = {
    "humor_level": "Humour",
    "formality_level": "Formality",
    "verbosity_level": "Wordiness",
    "assertiveness_level": "Assertiveness",
    "empathy_level": "Empathy",
    "creativity_level": "Creativity",
    "detail_orientation": "Eye for detail",
    "risk_tolerance": "Taste for risk",
}
