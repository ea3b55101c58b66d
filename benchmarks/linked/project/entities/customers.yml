entity_name: customers
primary_key: [id]
delivery: snapshot
belongs_to: []
export: true
k_anonymity: 5
fields:
  - {name: id, field_type: INTEGER, data_tests: [unique, not_null]}
  - {name: company, field_type: STRING}
  - {name: last_name, field_type: STRING}
  - {name: first_name, field_type: STRING}
  - {name: email_address, field_type: STRING}
  - {name: job_title, field_type: STRING}
  - {name: business_phone, field_type: STRING}
  - {name: mobile_phone, field_type: STRING}
  - {name: address, field_type: STRING}
  - {name: city, field_type: STRING}
  - {name: zip_postal_code, field_type: STRING}
  - {name: country_region, field_type: STRING}
  - {name: notes, field_type: STRING, mask: SCRUB}
