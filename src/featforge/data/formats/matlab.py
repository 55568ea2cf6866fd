"""Reading the MATLAB files in which papers on feature selection ship their tables."""

import io
import zlib

import numpy as np
from scipy.io import matlab
from scipy.sparse import issparse

from featforge._errors import InputError
from featforge.data.sheet import Numbers, Sheet, check_size, list_names

# What the matrix and its target are usually called, in any letter case.
_MATRICES = ("x", "fea", "data", "features")
_TARGETS = ("y", "gnd", "label", "labels", "target", "class")


def read_matlab(content: bytes) -> Sheet:
    """Read a matrix as the columns x1, x2 and so on, and then its target."""
    try:
        shapes = {name: shape for name, shape, _ in matlab.whosmat(io.BytesIO(content))}
        wanted = [_find(list(shapes), usual) for usual in (_MATRICES, _TARGETS)]
        shape, target_shape = (shapes[name] for name in wanted)
        if len(shape) != 2 or target_shape not in [(shape[0], 1), (1, shape[0]), shape[:1]]:
            turned = len(shape) == 2 and target_shape in [(shape[1], 1), (1, shape[1]), shape[1:]]
            raise InputError(
                f"{wanted[0]} has the shape {shape} and {wanted[1]} has {target_shape}, but the "
                "target needs one value for each row"
                + (f"; the samples are in columns, so transpose {wanted[0]}" if turned else "")
            )
        check_size(shape[0], shape[1] + 1)
        found = matlab.loadmat(io.BytesIO(content), variable_names=wanted)
    except InputError:
        raise
    except NotImplementedError:
        raise InputError("MATLAB's format 7.3 can't be read; save the file with -v7") from None
    except (matlab.MatReadError, LookupError, OSError, TypeError, ValueError, zlib.error) as error:
        raise InputError(f"not a readable MATLAB file ({error})") from None
    X, y = (found[name].toarray() if issparse(found[name]) else found[name] for name in wanted)
    if X.dtype.kind not in "biuf":
        raise InputError(f"{wanted[0]} is not a matrix of real numbers")
    names = [f"x{position}" for position in range(1, X.shape[1] + 1)]
    sheet = Sheet(
        names=[*names, wanted[1]],
        columns=[*map(_numbers, X.T), _target(y.ravel())],
        places=range(1, len(X) + 1),
        unit="row",
        output=wanted[1],
    )
    for name, column in zip(sheet.names, sheet.columns, strict=True):
        sheet.declared[name] = "number" if isinstance(column, Numbers) else "text"
    return sheet


def _find(names: list[str], usual: tuple[str, ...]) -> str:
    for name in (name for wanted in usual for name in names if name.lower() == wanted):
        return name
    raise InputError(f"the file must hold a matrix X and a target Y, but has {list_names(names)}")


def _numbers(column: np.ndarray) -> Numbers:
    """MATLAB keeps whole numbers as floats, or in whichever type is smallest."""
    values = column.astype(np.float64)
    whole = (np.abs(values) < 2**53).all() and not (values % 1).any()
    typed = values.astype(np.int64) if whole else values
    return Numbers(typed, lambda: ["" if v != v else str(v) for v in typed.tolist()])


def _target(values: np.ndarray) -> Numbers | list[str]:
    if values.dtype.kind in "biuf":
        return _numbers(values)
    # Each of a cell array's cells is an array of its own.
    return ["".join(map(str, np.ravel(cell))) for cell in values]
