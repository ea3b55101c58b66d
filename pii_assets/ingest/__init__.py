"""Sources give records, which are loaded into the lake."""
