package main

import "time"

// visitsJob builds a small star from a log of visits: a dimension, facts with its keys, sessions and a report.
func visitsJob(rows int) job {
	return job{
		name:    "visits job",
		columns: []string{"line", "email", "seen", "path", "country", "seconds"},
		shape: shape{name: "visits", rows: rows, columns: []column{
			id,
			sometimes(50, "unknown", numbered("User%d@Example.org", rows/20)),
			field(moment(time.DateTime)),
			numbered("/shop/item/%d?from=mail", 5000),
			oneOf("DE", "de", "Germany", "US", "USA", "FR", "JP", "BR"),
			sometimes(20, "none", numbered("%d", 600)),
		}},
		steps: visitSteps,
	}
}

func typedVisits(timestamp, page, seconds string) string {
	return `INSERT INTO visits SELECT CAST(line AS bigint), LOWER(email), ` + timestamp + `, ` + page + `,
		CASE WHEN UPPER(country) IN ('DE', 'GERMANY') THEN 'DE'
			WHEN country IN ('US', 'USA') THEN 'US' ELSE country END,
		` + seconds + ` FROM feed WHERE email LIKE '%@%'`
}

func createVisits(timestamp string) string {
	return `CREATE TABLE visits (line bigint NOT NULL, email varchar(60), seen ` + timestamp + `, page varchar(60),
		country varchar(9), seconds int); `
}

const (
	visitors = "SELECT ROW_NUMBER() OVER (ORDER BY email) AS visitor, email, MIN(seen) AS first_seen"
	facts    = "SELECT v.line, p.visitor, v.seen, v.page, v.country, v.seconds"
	factsOf  = " FROM visits AS v JOIN visitors AS p ON p.email = v.email"
	gaps     = "SELECT line, visitor, CASE WHEN page = LAG(page) OVER (PARTITION BY visitor ORDER BY seen, line) THEN 1 ELSE 0 END AS again"
)

var visitSteps = []step{{
	name: "INSERT typed rows",
	snowflake: createVisits("timestamp") +
		typedVisits("CAST(seen AS timestamp)", "SPLIT_PART(path, '?', 1)", "TRY_CAST(seconds AS int)"),
	tsql: createVisits("datetime2") +
		typedVisits("CAST(seen AS datetime2)", "LEFT(path, CHARINDEX('?', path) - 1)", "TRY_CAST(seconds AS int)"),
	sqlite: createVisits("text") +
		typedVisits("datetime(seen)", "substr(path, 1, instr(path, '?') - 1)", "CAST(NULLIF(seconds, 'none') AS int)"),
	check: "SELECT COUNT(*), COUNT(seconds), SUM(line), COUNT(DISTINCT page), COUNT(DISTINCT country) FROM visits",
}, {
	name:      "DELETE some",
	snowflake: "DELETE FROM visits WHERE seconds < 30",
	check:     "SELECT COUNT(*), SUM(line) FROM visits",
}, {
	name:      "UPDATE some",
	snowflake: "UPDATE visits SET seconds = 60 WHERE seconds IS NULL",
	check:     "SELECT COUNT(seconds), SUM(CAST(seconds AS bigint)) FROM visits",
}, {
	name:      "number a dimension",
	snowflake: "CREATE TABLE visitors AS " + visitors + " FROM visits GROUP BY email",
	tsql:      visitors + " INTO visitors FROM visits GROUP BY email",
	check:     "SELECT COUNT(*), MAX(visitor), COUNT(DISTINCT first_seen) FROM visitors",
}, {
	name:      "join for its keys",
	snowflake: "CREATE TABLE facts AS " + facts + factsOf,
	tsql:      facts + " INTO facts" + factsOf,
	check:     "SELECT COUNT(*), SUM(line), COUNT(DISTINCT visitor) FROM facts",
}, {
	name:      "LAG",
	snowflake: "CREATE TABLE gaps AS " + gaps + " FROM facts",
	tsql:      gaps + " INTO gaps FROM facts",
	check:     "SELECT COUNT(*), SUM(again) FROM gaps",
}, {
	name: "report",
	snowflake: `SELECT COUNT(*), SUM(visits), SUM(seconds), SUM(again) FROM (
		SELECT f.country, f.page, COUNT(*) AS visits, SUM(CAST(f.seconds AS bigint)) AS seconds, SUM(g.again) AS again
		FROM facts AS f JOIN gaps AS g ON g.line = f.line GROUP BY f.country, f.page) AS pages`,
}}
