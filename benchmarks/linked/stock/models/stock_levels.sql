select days.ingest_date, product_id, sum(case when transaction_type = 'sold' then -quantity else quantity end) as in_stock
from (select distinct ingest_date from {{ ref('inventory_transactions') }} where {{ in_window() }}) as days
inner join {{ ref('inventory_transactions') }} as moves on moves.ingest_date <= days.ingest_date
group by all
