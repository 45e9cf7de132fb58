"""The system prompt and the one harmless tool that the examples' agents share."""

RULES = "Answer from the handbook, and say where you found it. " * 120
SCHEMA = {"type": "object", "properties": {"topic": {"type": "string"}}, "required": ["topic"]}


def look_up(topic: str) -> str:
    """Look a topic up in the handbook."""
    return f"What the handbook says about {topic}. " * 30
