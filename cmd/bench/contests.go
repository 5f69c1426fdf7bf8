package main

import (
	"fmt"
	"slices"
	"strings"
)

// contest is one row of the results: copyinto, then its peers, on one shape of input.
type contest struct {
	work        string
	shape       shape
	contestants func(*dataset) []contestant
}

func (c contest) name() string { return c.work + ": " + c.shape.name }

// contests lists the work, with inputs of about 200 MB times scale. Contests that share an input are adjacent.
func contests(scale float64) []contest {
	var all []contest
	add := func(s shape, work string, contestants func(*dataset) []contestant) {
		s.rows = max(1, int(float64(s.rows)*scale))
		all = append(all, contest{work, s, contestants})
	}
	for _, s := range shapes {
		add(s, "Snowflake COPY", besideLoaders(func(d *dataset) contestant { return d.loading(d.snowflakeCopy("")) }))
		if s.isDelimited() {
			add(s, "validate", func(d *dataset) []contestant {
				return []contestant{d.validating(d.snowflakeCopy("VALIDATION_MODE = RETURN_ERRORS")), d.duckValidate()}
			})
		}
		if s.packing == smallFiles {
			add(s, "skip them as loaded", skipping)
		}
		if s.shuffled {
			add(s, "with a shuffled primary key", primaryKey)
			add(s, "with a UUID key", indexed("CREATE UNIQUE INDEX k ON t (c2);"))
		}
		if s.name == numbers.name || s.name == mixed.name {
			for _, way := range otherWaysIn {
				add(s, way.work, way.contestants)
			}
		}
	}
	elements := shape{name: "XML", rows: 1_000_000, columns: mixed.columns, packing: xmlElements}
	add(elements, "Snowflake COPY", xmlCopy)
	add(elements, "encoding/xml alone, on one core", tokenising)
	for _, percent := range []int{1, 50} {
		add(numbers.withBadRows(percent), "load and keep rejects", keepingRejects)
		if percent == 1 {
			add(numbers.withBadRows(percent), "validate", validatingDirty)
			add(numbers.withBadRows(percent), "doctor, with the wrong separator", diagnosingDirty)
		}
	}
	for _, percent := range []int{0, 1, 50} {
		keyed := shape{rows: 1_000_000, columns: repeated(1, word), keyed: true}.withBadRows(percent)
		keyed.name = fmt.Sprintf("1,000,000 rows, %d%% violations", percent)
		add(keyed, "key, foreign key, CHECK", redirecting)
	}
	million := shape{name: "1,000,000 rows", rows: 1_000_000, columns: repeated(1, integer, word, price, date)}
	add(million, "print as CSV", querying("SELECT * FROM t"))
	add(million, "unload", unloading)
	add(million, "filter", querying("SELECT count(*) FROM t WHERE c2 < 5000 AND c4 > 100"))
	add(million, "group and sum",
		querying("SELECT count(*) FROM (SELECT c3, sum(c4) s FROM t GROUP BY c3) g WHERE s > 0"))
	add(million, "join", querying("SELECT count(*) FROM t a JOIN t b ON a.c2 = b.c1"))
	add(million, "MERGE, no index", merging)
	all = append(all, ordersJob(int(1_000_000*scale)).contests()...)
	all = append(all, visitsJob(int(1_000_000*scale)).contests()...)
	statements := shape{name: "100,000 statements", rows: 100_000, columns: repeated(1, integer, word)}
	add(statements, "one-row INSERTs", inserting)
	add(statements, "one-row INSERTs in T-SQL", insertingInTSQL)
	add(shape{name: "200,000 turns", rows: 200_000, columns: repeated(0)}, "WHILE loop of arithmetic", looping)

	small := mixed
	small.name, small.rows = "100 rows", 100
	return append(all,
		contest{"start, create, load, exit", small, besideLoaders(func(d *dataset) contestant { return d.loading(d.snowflakeCopy("")) })},
		contest{"the same after 10,000 loads", small, afterManyLoads},
	)
}

var otherWaysIn = []contest{
	{work: "BULK INSERT", contestants: besideLoaders(func(d *dataset) contestant { return d.loading(d.bulkInsert("")) })},
	{work: "Fabric COPY", contestants: besideLoaders(func(d *dataset) contestant {
		return d.loading(d.fabric("COPY INTO t FROM '" + lake + "/' WITH (FILE_TYPE = 'CSV');"))
	})},
	{work: "INSERT from OPENROWSET", contestants: besideLoaders(func(d *dataset) contestant {
		schema := d.definition(func(c column) string { return c.tsql })
		sql := "INSERT INTO t SELECT * FROM OPENROWSET(BULK '" + lake + "/*.csv') WITH (" + schema + ");"
		return d.loading(d.fabric(sql))
	})},
	{work: "INSERT from OPENROWSET, types inferred", contestants: besideLoaders(func(d *dataset) contestant {
		sql := "INSERT INTO t SELECT * FROM OPENROWSET(BULK '" + lake + "/*.csv', HEADER_ROW = FALSE);"
		return d.loading(d.fabric(sql))
	})},
	{work: "transforming COPY", contestants: besideLoaders(func(d *dataset) contestant {
		casts := make([]string, len(d.columns))
		for i, c := range d.columns {
			casts[i] = fmt.Sprintf("$%d::%s", i+1, c.snowflake)
		}
		load := fmt.Sprintf("COPY INTO t FROM (SELECT %s FROM @s) %s;", strings.Join(casts, ", "), d.snowflakeFormat())
		return d.loading(d.snowflake(d.snowflakeTable() + load))
	})},
	{work: "Snowflake COPY, with a stream", contestants: besideLoaders(func(d *dataset) contestant {
		load := "CREATE STREAM changes ON TABLE t; COPY INTO t FROM @s " + d.snowflakeFormat() + ";"
		return d.loading(d.snowflake(d.snowflakeTable() + load))
	})},
	{work: "copyinto load", contestants: besideLoaders(func(d *dataset) contestant {
		return d.loading(d.loadCommand(), d.snowflake(d.snowflakeTable()))
	})},
	{work: "copyinto load, types inferred", contestants: besideLoaders(func(d *dataset) contestant {
		return d.loading(d.loadCommand())
	})},
	{work: "load --dry-run", contestants: func(d *dataset) []contestant {
		return []contestant{d.validating(d.loadCommand("--dry-run"), d.snowflake(d.snowflakeTable())), d.duckValidate()}
	}},
	{work: "doctor", contestants: func(d *dataset) []contestant { return diagnosing(d.snowflakeCopy("")) }},
	{work: "LIMIT 20", contestants: func(d *dataset) []contestant {
		return []contestant{{run: d.snowflake("SELECT $1 FROM @s LIMIT 20;"), want: "20"}}
	}},
	{work: "with a key", contestants: indexed("CREATE UNIQUE INDEX k ON t (c1);")},
	{
		work:        "with a key and an index",
		contestants: indexed("CREATE UNIQUE INDEX k ON t (c1); CREATE INDEX i ON t (c4);"),
	},
}

func besideLoaders(ours func(*dataset) contestant) func(*dataset) []contestant {
	return func(d *dataset) []contestant {
		return append([]contestant{ours(d), d.duckCopy()}, d.sqliteImport("")...)
	}
}

func indexed(indexes string) func(*dataset) []contestant {
	return func(d *dataset) []contestant {
		return append([]contestant{d.loading(d.bulkInsert(indexes))}, d.sqliteImport(indexes)...)
	}
}

// primaryKey makes the id SQLite's row id, so the table itself is the tree that the keys go into.
func primaryKey(d *dataset) []contestant {
	keyed := *d
	keyed.columns = slices.Clone(d.columns)
	keyed.columns[0].tsql += " PRIMARY KEY"
	keyed.columns[0].sqlite += " PRIMARY KEY"
	return indexed("")(&keyed)
}

func keepingRejects(d *dataset) []contestant {
	duck := script(duckdb, d.duckTable()+"INSERT INTO t FROM "+d.duckScan()+";")
	return []contestant{d.loading(d.snowflakeCopy("ON_ERROR = CONTINUE")), d.loading(duck)}
}

// diagnosing has the doctor go through a command's script. Findings are no failure.
func diagnosing(run command) []contestant {
	run.args = append([]string{"doctor"}, run.args...)
	run.mayFind = true
	return []contestant{{run: run}}
}

func diagnosingDirty(d *dataset) []contestant {
	const load = "COPY INTO t FROM @s FILE_FORMAT = (FIELD_DELIMITER = ';') ON_ERROR = CONTINUE;"
	return diagnosing(d.snowflake(d.snowflakeTable() + load))
}

func validatingDirty(d *dataset) []contestant {
	run := d.snowflakeCopy("VALIDATION_MODE = RETURN_ERRORS")
	run.mayFind = true
	return []contestant{{run: run}}
}

func skipping(d *dataset) []contestant {
	return []contestant{d.loading(d.snowflake("COPY INTO t FROM @s;"), d.snowflakeCopy(""))}
}

func redirecting(d *dataset) []contestant {
	setup := fmt.Sprintf(`CREATE TABLE parent (id int PRIMARY KEY);
		INSERT INTO parent SELECT value FROM GENERATE_SERIES(0, %d);
		CREATE TABLE t (c1 bigint PRIMARY KEY CHECK (c1 > 0), c2 varchar(100),
			c3 int REFERENCES parent (id));`, parentCount-1)
	load := fmt.Sprintf("BULK INSERT t FROM '%s' WITH (FORMAT = 'CSV', CHECK_CONSTRAINTS) ON ERROR REDIRECT ERRORS INTO bad;", d.files[0])
	onServer := func(sql string) command { return script(copyinto, sql, "--dialect", "sqlserver") }
	return []contestant{d.loading(onServer(load), onServer(setup))}
}

// merging updates half of the rows, and inserts the rest.
func merging(d *dataset) []contestant {
	split := d.snowflake("CREATE TABLE source AS SELECT * FROM t; DELETE FROM t WHERE c1 % 2 = 0;")
	merge := d.snowflake(`MERGE INTO t USING source s ON t.c1 = s.c1
		WHEN MATCHED THEN UPDATE SET c2 = s.c2 + 1 WHEN NOT MATCHED THEN INSERT VALUES (s.c1, s.c2, s.c3, s.c4, s.c5);`)
	return []contestant{d.loading(merge, d.snowflakeCopy(""), split)}
}

// loaded gives each of the two programs a database that holds the dataset.
func loaded(d *dataset, ours, theirs string) []contestant {
	return []contestant{
		{setup: []command{d.snowflakeCopy("")}, run: d.snowflake(ours)},
		{setup: []command{d.sqliteImport("")[0].run}, run: script(sqlite, theirs)},
	}
}

func querying(sql string) func(*dataset) []contestant {
	return func(d *dataset) []contestant { return loaded(d, sql+";", sql+";") }
}

func unloading(d *dataset) []contestant {
	return loaded(d, "COPY INTO @~/out FROM t FILE_FORMAT = (COMPRESSION = NONE);", ".output out.csv\nSELECT * FROM t;")
}

func (d *dataset) oneRowInserts() string {
	var inserts strings.Builder
	for row := 1; row <= d.rows; row++ {
		text := asciiWords[row%len(asciiWords)]
		fmt.Fprintf(&inserts, "INSERT INTO t VALUES (%d, %d, '%s');\n", row, row*7919%1000, text)
	}
	return "BEGIN TRANSACTION;\n" + inserts.String() + "COMMIT;\n"
}

func inserting(d *dataset) []contestant {
	body := d.oneRowInserts()
	return []contestant{
		d.loading(d.snowflake(d.snowflakeTable() + body)),
		d.loading(script(sqlite, d.sqliteTable()+body)),
	}
}

func insertingInTSQL(d *dataset) []contestant {
	body := d.oneRowInserts()
	return []contestant{
		d.loading(script(copyinto, d.tsqlTable()+body, "--dialect", "sqlserver")),
		d.loading(script(sqlite, d.sqliteTable()+body)),
	}
}

// looping takes one turn for each of the dataset's ids, and adds them up.
func looping(d *dataset) []contestant {
	sql := fmt.Sprintf(`DECLARE @i int = 0, @sum bigint = 0;
		WHILE @i < %d BEGIN SET @i = @i + 1; SET @sum = @sum + @i * 2 / 2; END;
		SELECT @sum;`, d.rows)
	return []contestant{{run: script(copyinto, sql, "--dialect", "sqlserver"), want: fmt.Sprint(d.sum)}}
}

func afterManyLoads(d *dataset) []contestant {
	earlier := strings.Repeat("COPY INTO old FROM @s "+d.snowflakeFormat()+" FORCE = TRUE;\n", 10_000)
	setup := d.snowflake(strings.Replace(d.snowflakeTable(), " t ", " old ", 1) + "BEGIN;\n" + earlier + "COMMIT;\n")
	return []contestant{d.loading(d.snowflakeCopy(""), setup)}
}
