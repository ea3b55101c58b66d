select order_id, product_id, quantity, quantity * unit_price as price
from {{ ref('order_details') }}
