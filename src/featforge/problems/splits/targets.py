# FORWARDER
from typing import Any

from featforge.data.targets import encode_target, one_column  # noqa: F401
from featforge.data.targets import infer_task as default_task  # noqa: F401


def classification(y: Any) -> Any:
    return encode_target(y, "classification")[0]


def regression(y: Any) -> Any:
    return encode_target(y, "regression")[0]
