version: 2

macros:
  - name: pii_catalogue
    description: The kinds of PII, each with its risk, default mask and column names.

  - name: pii_masks
    description: The masks, each with its column, the fields that it takes, its strength and an explanation.

  - name: pii_tiers
    description: The buckets of INCOME_TIER and CREDIT_TIER.
