entity_name: orders_status
primary_key: [id]
delivery: snapshot
belongs_to: []
fields:
  - {name: id, field_type: INTEGER, data_tests: [unique, not_null]}
  - {name: status_name, field_type: STRING}
