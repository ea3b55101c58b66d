"""The audits that stand between built rows and published ones. They change nothing."""

import warnings

# sqlglot says this on import, of an extra that dagster-dbt installs.
warnings.filterwarnings("ignore", r"sqlglot\[rs\] is deprecated")
