"""Problems with fresh rows and a planted target, so that the truth is exact."""
