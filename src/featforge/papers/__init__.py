"""Each paper's claims, tables and figures."""
