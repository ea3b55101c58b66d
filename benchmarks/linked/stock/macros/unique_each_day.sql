{% test unique_each_day(model, column_name) %}
    select 1 from {{ model }} where {{ in_window() }} group by ingest_date, {{ column_name }} having count(*) > 1
{% endtest %}
