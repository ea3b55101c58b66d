select product_id, sum(case when transaction_type = 'sold' then -quantity else quantity end) as in_stock
from {{ history('inventory_transactions') }}
group by product_id
