entity_name: shippers
primary_key: [id]
delivery: snapshot
belongs_to: []
fields:
  - {name: id, field_type: INTEGER, data_tests: [unique, not_null]}
  - {name: company, field_type: STRING}
  - {name: city, field_type: STRING}
