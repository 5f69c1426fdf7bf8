package main

import (
	"fmt"
	"path/filepath"
	"strings"
)

// The programs. Each run happens in an empty folder, with its database in the file db.
const (
	copyinto = "copyinto"
	sqlite   = "sqlite3"
	duckdb   = "duckdb"
	// tokeniser is this program itself.
	tokeniser = "encoding/xml"
	db        = "bench.db"
)

// command is one process.
type command struct {
	program string
	args    []string
	stdin   string
	// mayFind lets it end in the status that tells of bad rows.
	mayFind bool
}

func script(program, sql string, flags ...string) command {
	database := map[string][]string{
		copyinto: {"--db", db, "--format", "csv"},
		sqlite:   {"-csv", db},
		duckdb:   {"-csv", db},
	}
	return command{program: program, args: append(database[program], flags...), stdin: sql}
}

// contestant is one program's way of doing a piece of work. Only run is timed.
type contestant struct {
	setup []command
	run   command
	// check prints want as its last line. With no check, run does.
	check *command
	want  string
	// compared is set where that line must be the same as the other contestants'.
	compared bool
}

// loading is a contestant that must leave the dataset's good rows in the table t.
func (d *dataset) loading(run command, setup ...command) contestant {
	reader := run.program
	if reader == copyinto {
		reader = sqlite // the file must read the same in a stock SQLite
	}
	check := script(reader, "SELECT count(*), sum(c1) FROM t;")
	return contestant{setup: setup, run: run, check: &check, want: d.answer()}
}

func (d *dataset) snowflakeTable() string {
	return fmt.Sprintf("CREATE TABLE t (%s);\n", d.definition(func(c column) string { return c.snowflake }))
}

func (d *dataset) tsqlTable() string {
	return fmt.Sprintf("CREATE TABLE t (%s);\n", d.definition(func(c column) string { return c.tsql }))
}

func (d *dataset) sqliteTable() string {
	return fmt.Sprintf("CREATE TABLE t (%s);\n", d.definition(func(c column) string { return c.sqlite }))
}

func (d *dataset) snowflakeFormat() string {
	const csv = `FILE_FORMAT = (TYPE = CSV FIELD_OPTIONALLY_ENCLOSED_BY = '"'`
	switch d.packing {
	case jsonLines:
		return "FILE_FORMAT = (TYPE = JSON) MATCH_BY_COLUMN_NAME = CASE_INSENSITIVE"
	case jsonArray:
		return "FILE_FORMAT = (TYPE = JSON STRIP_OUTER_ARRAY = TRUE) MATCH_BY_COLUMN_NAME = CASE_INSENSITIVE"
	case parquet:
		return "FILE_FORMAT = (TYPE = PARQUET USE_LOGICAL_TYPE = TRUE) MATCH_BY_COLUMN_NAME = CASE_INSENSITIVE"
	case avroBlocks:
		return "FILE_FORMAT = (TYPE = AVRO) MATCH_BY_COLUMN_NAME = CASE_INSENSITIVE"
	case utf16:
		return csv + " ENCODING = 'UTF16')"
	}
	return csv + ")"
}

func (d *dataset) snowflake(sql string) command {
	return script(copyinto, sql, "--dialect", "snowflake", "--mount", "@s="+d.dir)
}

func (d *dataset) snowflakeCopy(options string) command {
	return d.snowflake(fmt.Sprintf("%sCOPY INTO t FROM @s %s %s;\n", d.snowflakeTable(), d.snowflakeFormat(), options))
}

func (d *dataset) bulkInsert(before string) command {
	sql := fmt.Sprintf("%s%sBULK INSERT t FROM '%s' WITH (FORMAT = 'CSV');", d.tsqlTable(), before, d.files[0])
	return script(copyinto, sql, "--dialect", "sqlserver")
}

func (d *dataset) fabric(sql string) command {
	return script(copyinto, d.tsqlTable()+sql, "--dialect", "fabric", "--mount", lake+"="+d.dir)
}

const lake = "https://lake.example/files"

func (d *dataset) loadCommand(flags ...string) command {
	args := []string{"load", d.files[0], "--table", "t", "--db", db, "--format", "csv"}
	return command{program: copyinto, args: append(args, flags...)}
}

// sqliteImport returns no contestant for the formats that sqlite3 cannot read.
func (d *dataset) sqliteImport(before string) []contestant {
	if d.packing == utf16 || !d.isDelimited() {
		return nil
	}
	var sql strings.Builder
	sql.WriteString(d.sqliteTable() + before + "\nBEGIN;\n")
	for _, file := range d.files {
		if d.packing == gzipped {
			file = "|gzip -dc " + file
		}
		fmt.Fprintf(&sql, ".import --csv '%s' t\n", file)
	}
	return []contestant{d.loading(script(sqlite, sql.String()+"COMMIT;\n"))}
}

// duckCSV spares DuckDB its sniffer, as the statements spare copyinto.
const duckCSV = `auto_detect = false, header = false, delim = ',', quote = '"', escape = '"'`

func (d *dataset) duckColumns() string {
	parts := make([]string, len(d.columns))
	for i, c := range d.columns {
		parts[i] = fmt.Sprintf("c%d: '%s'", i+1, c.duckdb)
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

func (d *dataset) duckOptions() string {
	switch d.packing {
	case jsonLines:
		return "FORMAT json"
	case jsonArray:
		return "FORMAT json, ARRAY true"
	case parquet:
		return "FORMAT parquet"
	case utf16:
		return duckCSV + ", encoding = 'utf-16'"
	}
	return duckCSV
}

func (d *dataset) duckTable() string {
	return fmt.Sprintf("CREATE TABLE t (%s);\n", d.definition(func(c column) string { return c.duckdb }))
}

func (d *dataset) duckCopy() contestant {
	options := strings.ReplaceAll(d.duckOptions(), " = ", " ")
	sql := fmt.Sprintf("%sCOPY t FROM '%s' (%s);", d.duckTable(), filepath.Join(d.dir, "*"), options)
	return d.loading(script(duckdb, sql))
}

func (d *dataset) duckScan() string {
	return fmt.Sprintf("read_csv('%s', %s, columns = %s, store_rejects = true)",
		filepath.Join(d.dir, "*"), d.duckOptions(), d.duckColumns())
}

// duckValidate counts every column, or DuckDB would convert only those that the query names.
func (d *dataset) duckValidate() contestant {
	sql := fmt.Sprintf("CREATE TABLE seen AS SELECT count(COLUMNS(*)) FROM %s; SELECT c1 FROM seen;", d.duckScan())
	return contestant{run: command{program: duckdb, args: []string{"-csv"}, stdin: sql}, want: fmt.Sprint(d.good)}
}

// validating is a dry run that must have parsed every row.
func (d *dataset) validating(run command, setup ...command) contestant {
	check := script(copyinto, "SELECT sum(rows_parsed) FROM copyinto.loads;")
	return contestant{setup: setup, run: run, check: &check, want: fmt.Sprint(d.rows)}
}
