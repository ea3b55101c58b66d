select orders.id as order_id, orders.customer_id, customers.country_region, products.category, lines.quantity, lines.price
from {{ ref('order_values') }} as lines
inner join {{ ref('orders') }} as orders on lines.order_id = orders.id
left join {{ as_of('customers') }} as customers on orders.customer_id = customers.id
left join {{ as_of('products') }} as products on lines.product_id = products.id
