entity_name: active_users
system_id: web
description: Users of the site, from a nested API response.
owner: web-team
purpose: Measuring how the site is used
lawful_basis: legitimate interests
records: active_users
primary_key: [id]
export: true
fields:
  - {name: id, field_type: STRING, required: true}
  - {name: email, field_type: STRING, mask: SHA256, publish_as: email}
  - {name: views, field_type: INTEGER, path: "results[].stats.views"}
  - {name: spend, field_type: INTEGER, path: "results[].stats.spend"}
