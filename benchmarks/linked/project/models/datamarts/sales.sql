select country_region, category, count(distinct customer_id) as group_size, sum(price) as sales
from {{ ref('order_lines') }}
group by country_region, category
