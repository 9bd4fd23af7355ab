# The dependencies are listed once, in pyproject.toml. conda-forge has no Snakemake, so pip installs them.
name: replaycm
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - pip:
      - --editable .
