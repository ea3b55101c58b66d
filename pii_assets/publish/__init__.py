"""dbt builds, the gate audits, and the days that pass are swapped in and exported."""
