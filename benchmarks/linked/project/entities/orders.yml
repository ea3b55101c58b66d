entity_name: orders
primary_key: [id]
belongs_to: [{entity: customers, fields: [customer_id]}]
fields:
  - {name: id, field_type: INTEGER, data_tests: [unique, not_null]}
  - {name: customer_id, field_type: INTEGER, data_tests: [{relationships: {arguments: {to: "ref('customers')", field: id}}}]}
  - {name: employee_id, field_type: INTEGER}
  - {name: shipper_id, field_type: INTEGER}
  - {name: status_id, field_type: INTEGER, data_tests: [{relationships: {arguments: {to: "ref('orders_status')", field: id}}}]}
  - {name: order_date, field_type: TIMESTAMP}
  - {name: ship_name, field_type: STRING, pii_type: NAME}
  - {name: ship_address, field_type: STRING}
  - {name: ship_city, field_type: STRING}
  - {name: shipping_fee, field_type: NUMERIC}
  - {name: payment_type, field_type: STRING, data_tests: [{accepted_values: {arguments: {values: [card, cash, cheque]}}}]}
  - {name: notes, field_type: STRING, mask: SCRUB}
