entity_name: products
primary_key: [id]
delivery: snapshot
belongs_to: []
fields:
  - {name: id, field_type: INTEGER, data_tests: [unique, not_null]}
  - {name: product_code, field_type: STRING}
  - {name: product_name, field_type: STRING}
  - {name: description, field_type: STRING}
  - {name: category, field_type: STRING}
  - {name: list_price, field_type: NUMERIC}
