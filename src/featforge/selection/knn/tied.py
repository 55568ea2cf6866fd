# FORWARDER
from featforge.selection.knn_predict import means, predict, predict_along  # noqa: F401
