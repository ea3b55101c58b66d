models:
  - name: order_lines
    columns:
      - {name: category, data_tests: [not_null]}
  - name: open_invoices
    columns:
      - {name: invoice_id, data_tests: [unique]}
