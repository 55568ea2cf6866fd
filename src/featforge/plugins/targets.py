"""How a user names a class or a function. Nothing heavy is imported here."""


def split_target(target: str) -> tuple[str, str]:
    """Split ``FILE.py:Name``, ``module:Name`` or ``module.Name`` into its place and its name."""
    if target.endswith(".py"):
        return target, ""
    place, _, name = target.rpartition(":" if ":" in target else ".")
    return place, name
