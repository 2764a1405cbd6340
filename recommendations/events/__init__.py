"""The managers' pages about the log: the types of event, a person's latest events, and trying a history."""
