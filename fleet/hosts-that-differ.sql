-- The hosts on which a cause is at least three times as common as on the median host. Run it in a
-- folder with one HOST.jsonl for each host, empty for one that had no incident:
--   duckdb < hosts-that-differ.sql
WITH counts AS (
    SELECT filename, lead.kind, lead.name, count(*) AS incidents
    FROM read_ndjson('*.jsonl', filename = true, columns = {
        lead: 'STRUCT(kind VARCHAR, name VARCHAR)'
    })
    WHERE lead IS NOT NULL
    GROUP BY ALL
), everywhere AS (
    SELECT parse_filename(hosts.file, true) AS host, causes.kind, causes.name,
        coalesce(counts.incidents, 0) AS incidents
    FROM glob('*.jsonl') AS hosts
    CROSS JOIN (SELECT DISTINCT kind, name FROM counts) AS causes
    LEFT JOIN counts ON parse_filename(counts.filename) = parse_filename(hosts.file)
        AND counts.kind = causes.kind AND counts.name IS NOT DISTINCT FROM causes.name
)
SELECT *, median(incidents) OVER (PARTITION BY kind, name) AS usual
FROM everywhere
QUALIFY incidents >= 3 * greatest(usual, 1)
ORDER BY incidents - usual DESC, host, kind, name;
