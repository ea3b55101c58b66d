select invoices.id as invoice_id, orders.customer_id, statuses.status_name, orders.notes, invoices.amount_due
from {{ ref('invoices') }} as invoices
inner join {{ ref('orders') }} as orders on invoices.order_id = orders.id
left join {{ as_of('orders_status') }} as statuses on orders.status_id = statuses.id
