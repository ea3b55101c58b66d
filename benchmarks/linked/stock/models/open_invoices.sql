select ingest_date, invoices.id as invoice_id, orders.customer_id, statuses.status_name, orders.notes, invoices.amount_due
from {{ ref('invoices') }} as invoices
inner join {{ ref('orders') }} as orders using (ingest_date)
inner join {{ ref('orders_status') }} as statuses using (ingest_date)
where {{ in_window() }} and invoices.order_id = orders.id and orders.status_id = statuses.id
