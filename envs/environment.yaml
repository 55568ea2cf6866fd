# From the top of the checkout: conda env create --file envs/environment.yaml
name: featforge
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python >=3.11,<3.14
  - click >=8.2
  - cloudpickle >=3.0
  - filelock >=4.1
  - jinja2 >=3.1
  - joblib >=1.4
  - jsonschema >=4.20
  - lightgbm >=4.6
  - llvmlite >=0.46
  - matplotlib-base >=3.9
  - numba >=0.64,<0.69
  - numpy >=2.4.5
  - openpyxl >=3.1,<3.2
  - pandas >=2.3.3
  - pillow >=10
  - platformdirs >=4
  - psutil >=5.9.4
  - pyarrow >=16
  - pyyaml >=6.0.3
  - scikit-learn >=1.8
  - scipy >=1.15
  - seaborn-base >=0.13
  - statsmodels
  - tabulate >=0.9
  - threadpoolctl >=3.5
  - tqdm >=4.66
  - pip
  # This checkout, and with it the dependencies that are pure Python, such as Snakemake.
  - pip:
      - --editable ..
