"""Problems with real labels: a table's rows, split for training and testing."""
