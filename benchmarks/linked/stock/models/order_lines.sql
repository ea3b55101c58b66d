select ingest_date, orders.id as order_id, orders.customer_id, customers.country_region, products.category,
    lines.quantity, lines.quantity * lines.unit_price as price
from {{ ref('order_details') }} as lines
inner join {{ ref('orders') }} as orders using (ingest_date)
inner join {{ ref('customers') }} as customers using (ingest_date)
inner join {{ ref('products') }} as products using (ingest_date)
where {{ in_window() }} and lines.order_id = orders.id and orders.customer_id = customers.id and lines.product_id = products.id
