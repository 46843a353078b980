-- The causes that cost the fleet most. Run it in a folder with the hosts' lines in *.jsonl:
--   duckdb < top-causes.sql
SELECT
    lead.kind,
    lead.name,
    count(*) AS incidents,
    count(DISTINCT host) AS hosts,
    round(sum(lead.total_ns) / 1e6, 3) AS total_ms,
    round(max(duration_ns) / 1e6, 3) AS worst_ms,
    arg_max(host || ':' || file, duration_ns) AS worst_file
FROM read_ndjson('*.jsonl', columns = {
    host: 'VARCHAR', duration_ns: 'BIGINT', file: 'VARCHAR',
    lead: 'STRUCT(kind VARCHAR, name VARCHAR, total_ns BIGINT)'
})
GROUP BY ALL
ORDER BY total_ms DESC NULLS LAST, lead.kind, lead.name
LIMIT 20;
