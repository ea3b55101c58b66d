select ingest_date, country_region, category, count(distinct customer_id) as group_size, sum(price) as sales
from {{ ref('order_lines') }}
where {{ in_window() }}
group by all
having group_size >= 5
