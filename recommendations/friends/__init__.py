"""A person's friends by tie strength, and the uses of that strength."""
