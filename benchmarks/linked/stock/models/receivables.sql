select ingest_date, status_name, count(distinct customer_id) as group_size, sum(amount_due) as amount_due
from {{ ref('open_invoices') }}
where {{ in_window() }}
group by all
having group_size >= 5
