"""Running a test again with the arithmetic of an older CPU."""

import os
import subprocess
import sys

OTHER_CPU = {
    "NUMBA_CPU_NAME": "generic",
    "OPENBLAS_CORETYPE": "Nehalem",
    "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX512_ICL AVX512_SPR",
}


def pass_on_another_cpu(file, function):
    test = f"{file}::{function.__name__}"
    command = [sys.executable, "-m", "pytest", "-q", test]
    subprocess.run(command, env=os.environ | OTHER_CPU, check=True)
