select status_name, count(distinct customer_id) as group_size, sum(amount_due) as amount_due
from {{ ref('open_invoices') }}
group by status_name
