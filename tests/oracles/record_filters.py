"""Print filters.json: what other packages choose on real tables.

Needs the packages in PEERS, which the project doesn't depend on. Run it from tests/ with
`python -m oracles.record_filters > oracles/filters.json`.
"""

import contextlib
import json
import sys
from importlib.metadata import version

import numpy as np
import pandas as pd
from fast_select import CFS, mRMR
from fcbf import fcbf
from ITMO_FS.filters.multivariate import MultivariateFilter
from pyHSICLasso import HSICLasso
from skfeature.function.information_theoretical_based.CMIM import cmim
from twins.filters import real_table, untied
from xicorpy import select_features_using_foci

from featforge.information.discrete import equal_frequency_bins
from featforge.selection.dependence import standardised
from featforge.selection.information import frequency_codes, mdl_codes

PEERS = {
    "jmi": "ITMO_FS",
    "mrmr": "fast-select",
    "cmim": "skfeature-chappers",
    "cfs": "fast-select",
    "fcbf": "fcbf",
    "hsic_lasso": "pyHSICLasso",
    "foci": "xicorpy",
}
METHOD = (
    "Positions of columns. jmi, mrmr and cmim were given our five bins of equal frequency, and cfs "
    "and fcbf our MDL bins, less the constant columns. cfs gives no order. hsic_lasso ran without "
    "blocks (B=0). foci was given standardised columns, with noise that leaves no tied distances."
)


def jmi(X, labels):
    peer = MultivariateFilter("JMI", min(12, X.shape[1] - 1))
    peer.fit(equal_frequency_bins(X, 5), labels)
    return peer.selected_features


def answers(name):
    X, y, task = real_table(name)
    lasso = HSICLasso()
    lasso.input(X, y)
    getattr(lasso, task)(min(8, X.shape[1] // 2), B=0, n_jobs=1)
    found = {
        "hsic_lasso": lasso.get_index(),
        "foci": select_features_using_foci(y, standardised(untied(X))),
    }
    labels = frequency_codes(y, 5) if task == "regression" else y
    codes, size = frequency_codes(X, 5), min(20, X.shape[1] - 1)
    found["jmi"] = jmi(X, labels)
    found["mrmr"] = mRMR(size, backend="cpu").fit(codes, labels).top_features_
    found["cmim"] = cmim(codes, labels, mode="index", n_selected_features=size)
    labels = frequency_codes(y, 3) if task == "regression" else y
    codes = pd.DataFrame(mdl_codes(X, labels)).add_prefix("c")
    codes = codes.loc[:, codes.any()]
    chosen = codes.columns[CFS(backend="cpu").fit(codes.to_numpy(), labels).get_support()]
    found["cfs"] = [column[1:] for column in chosen]
    found["fcbf"] = [column[1:] for column in fcbf(codes, pd.Series(labels, name="y"))[0]]
    return {selector: np.array(found[selector], dtype=int).tolist() for selector in PEERS}


if __name__ == "__main__":
    with contextlib.redirect_stdout(sys.stderr):
        tables = ("wine", "sonar", "ionosphere", "vehicle", "concrete")
        chosen = {name: answers(name) for name in tables}
    peers = {selector: f"{peer} {version(peer)}" for selector, peer in PEERS.items()}
    lines = {"method": METHOD, "peers": peers} | chosen
    print("{\n" + ",\n".join(f' "{k}": {json.dumps(v)}' for k, v in lines.items()) + "\n}")
