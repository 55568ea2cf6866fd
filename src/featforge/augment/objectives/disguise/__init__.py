"""The measures that the stealth and adversarial objectives share."""
