package main

import (
	"fmt"
	"math/rand/v2"
	"time"
)

// field is a column that every program loads as text.
func field(write func(out []byte, r *rand.Rand) []byte) column { return column{field: write} }

// oneOf draws each of its texts as often as it is listed.
func oneOf(texts ...string) column {
	return field(func(out []byte, r *rand.Rand) []byte { return append(out, texts[r.IntN(len(texts))]...) })
}

// numbered draws from so many keys.
func numbered(format string, keys int) column {
	return field(func(out []byte, r *rand.Rand) []byte { return fmt.Appendf(out, format, r.IntN(max(keys, 1))) })
}

// sometimes puts other text in the place of one field in so many.
func sometimes(oneIn int, other string, c column) column {
	return field(func(out []byte, r *rand.Rand) []byte {
		if r.IntN(oneIn) == 0 {
			return append(out, other...)
		}
		return c.field(out, r)
	})
}

// ordersJob cleans a feed of orders, in which one row in nine is a later version of another, and merges it into a
// table that has half of them.
func ordersJob(rows int) job {
	return job{
		name:    "orders job",
		columns: []string{"line", "order_no", "customer", "product", "status", "amount", "ordered", "updated"},
		shape: shape{name: "orders", rows: rows, columns: []column{
			id,
			numbered("SO-%08d", 4*rows),
			numbered("%d", rows/10),
			sometimes(5, "  steel ", word),
			oneOf("N", "n", "S", "S", "S ", "C", "?"),
			sometimes(100, "n/a", price),
			field(moment("02/01/2006")),
			field(moment(time.DateTime)),
		}},
		steps: orderSteps,
	}
}

const (
	statusNames = `CASE UPPER(TRIM(status)) WHEN 'N' THEN 'new' WHEN 'S' THEN 'shipped' WHEN 'C' THEN 'cancelled'
		ELSE 'unknown' END AS status`
	orderColumns = "line, order_no, customer, product, status, amount, ordered, updated"
	rankedOrders = "SELECT *, ROW_NUMBER() OVER (PARTITION BY order_no ORDER BY updated DESC, line DESC) AS n FROM clean"
	mergeOrders  = `MERGE INTO orders AS o USING latest AS l ON o.order_no = l.order_no
		WHEN MATCHED THEN UPDATE SET status = l.status, amount = l.amount + 1
		WHEN NOT MATCHED THEN INSERT (` + orderColumns + `)
		VALUES (l.line, l.order_no, l.customer, l.product, l.status, l.amount, l.ordered, l.updated)`
	// orderSums has only whole numbers, which every program prints alike.
	orderSums = `SELECT COUNT(*), SUM(line), SUM(CAST(ROUND(amount * 100, 0) AS bigint)), COUNT(DISTINCT product),
		COUNT(DISTINCT status), COUNT(DISTINCT ordered), COUNT(DISTINCT updated) FROM `
)

func ordersByMonth(month string) string {
	return `SELECT COUNT(*), SUM(customers), SUM(CAST(ROUND(total * 100, 0) AS bigint)) FROM (
		SELECT ` + month + ` AS m, SUM(amount) AS total, COUNT(DISTINCT customer) AS customers
		FROM orders GROUP BY ` + month + `) AS months`
}

var orderSteps = []step{{
	name:      "count bad rows",
	snowflake: "SELECT COUNT(*) FROM feed WHERE TRY_CAST(amount AS DECIMAL(12,2)) IS NULL OR product <> TRIM(product)",
	tsql: `SELECT COUNT(*) FROM feed
		WHERE TRY_CAST(amount AS decimal(12,2)) IS NULL OR DATALENGTH(product) <> DATALENGTH(TRIM(product))`,
	sqlite: "SELECT COUNT(*) FROM feed WHERE amount GLOB '*[^0-9.]*' OR product <> TRIM(product)",
}, {
	name: "cleaning CTAS",
	snowflake: `CREATE TABLE clean AS SELECT line::BIGINT AS line, TRIM(order_no) AS order_no,
		customer::INT AS customer, TRIM(product) AS product, ` + statusNames + `,
		TRY_CAST(amount AS DECIMAL(12,2)) AS amount,
		TO_DATE(ordered, 'DD/MM/YYYY') AS ordered, updated::TIMESTAMP AS updated FROM feed`,
	tsql: `SELECT CAST(line AS bigint) AS line, TRIM(order_no) AS order_no, CAST(customer AS int) AS customer,
		TRIM(product) AS product, ` + statusNames + `, TRY_CAST(amount AS decimal(12,2)) AS amount,
		CONVERT(date, ordered, 103) AS ordered, CAST(updated AS datetime2) AS updated INTO clean FROM feed`,
	duckdb: `CREATE TABLE clean AS SELECT line::BIGINT AS line, TRIM(order_no) AS order_no, customer::INT AS customer,
		TRIM(product) AS product, ` + statusNames + `, TRY_CAST(amount AS DECIMAL(12,2)) AS amount,
		strptime(ordered, '%d/%m/%Y')::DATE AS ordered, updated::TIMESTAMP AS updated FROM feed`,
	sqlite: `CREATE TABLE clean AS SELECT CAST(line AS INT) AS line, TRIM(order_no) AS order_no,
		CAST(customer AS INT) AS customer, TRIM(product) AS product, ` + statusNames + `,
		CASE WHEN amount NOT GLOB '*[^0-9.]*' THEN CAST(amount AS REAL) END AS amount,
		date(substr(ordered, 7) || '-' || substr(ordered, 4, 2) || '-' || substr(ordered, 1, 2)) AS ordered,
		datetime(updated) AS updated FROM feed`,
	check: orderSums + "clean",
}, {
	name:      "UPDATE every row",
	snowflake: "UPDATE clean SET product = UPPER(product), amount = COALESCE(amount, 0)",
	check:     "SELECT COUNT(amount), MIN(product) FROM clean",
}, {
	name:      "find repeated keys",
	snowflake: "SELECT COUNT(*), SUM(n) FROM (SELECT order_no, COUNT(*) AS n FROM clean GROUP BY order_no HAVING COUNT(*) > 1) AS repeated",
}, {
	name: "keep the latest rows",
	snowflake: `CREATE TABLE latest AS SELECT * FROM clean
		QUALIFY ROW_NUMBER() OVER (PARTITION BY order_no ORDER BY updated DESC, line DESC) = 1`,
	tsql:   "SELECT " + orderColumns + " INTO latest FROM (" + rankedOrders + ") AS ranked WHERE n = 1",
	sqlite: "CREATE TABLE latest AS SELECT " + orderColumns + " FROM (" + rankedOrders + ") WHERE n = 1",
	check:  orderSums + "latest",
}, {
	name:      "copy half",
	snowflake: "CREATE TABLE orders AS SELECT * FROM latest WHERE line % 2 = 0",
	tsql:      "SELECT * INTO orders FROM latest WHERE line % 2 = 0",
	check:     orderSums + "orders",
}, {
	name:      "MERGE",
	snowflake: mergeOrders,
	sqlite: `BEGIN; CREATE UNIQUE INDEX orders_key ON orders (order_no);
		INSERT INTO orders SELECT * FROM latest WHERE true
		ON CONFLICT (order_no) DO UPDATE SET status = excluded.status, amount = excluded.amount + 1; COMMIT`,
	check: orderSums + "orders",
}, {
	name:      "group by month",
	snowflake: ordersByMonth("DATE_TRUNC('month', ordered)"),
	tsql:      ordersByMonth("DATETRUNC(month, ordered)"),
	sqlite:    ordersByMonth("substr(ordered, 1, 7)"),
}}
