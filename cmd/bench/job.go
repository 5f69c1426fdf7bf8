package main

import (
	"cmp"
	"fmt"
	"strings"
)

// job is a script that loads a file of text columns into the table feed, and then works on it.
type job struct {
	name  string
	shape shape
	// columns names those of the file.
	columns []string
	steps   []step
}

// step is one statement, as each program spells it. All fall back on snowflake's spelling.
type step struct {
	name                            string
	snowflake, tsql, duckdb, sqlite string
	// check is a query in SQL that all understand, whose answer shows what a step that prints nothing has done.
	check string
}

// player is a program, and the language in which it does a job.
type player struct {
	program  string
	flags    []string
	text     string
	load     string
	spelling func(step) string
}

func (d *dataset) players() (snowflake, tsql player, peers []player) {
	snowflake = player{
		program: copyinto, flags: []string{"--dialect", "snowflake", "--mount", "@s=" + d.dir}, text: "VARCHAR",
		load:     "COPY INTO feed FROM @s " + d.snowflakeFormat() + ";",
		spelling: func(s step) string { return s.snowflake },
	}
	tsql = player{
		program: copyinto, flags: []string{"--dialect", "sqlserver"}, text: "varchar(100)",
		load:     fmt.Sprintf("BULK INSERT feed FROM '%s' WITH (FORMAT = 'CSV');", d.files[0]),
		spelling: func(s step) string { return s.tsql },
	}
	peers = []player{{
		program: duckdb, text: "VARCHAR",
		load:     fmt.Sprintf("COPY feed FROM '%s' (%s);", d.files[0], strings.ReplaceAll(duckCSV, " = ", " ")),
		spelling: func(s step) string { return s.duckdb },
	}, {
		program: sqlite, text: "TEXT",
		load:     fmt.Sprintf(".import --csv '%s' feed", d.files[0]),
		spelling: func(s step) string { return s.sqlite },
	}}
	return snowflake, tsql, peers
}

// contests lists the whole job and each of its steps, in both of copyinto's languages.
func (j job) contests() (all []contest) {
	for _, language := range []string{"Snowflake", "T-SQL"} {
		add := func(work string, entry func(player) contestant) {
			all = append(all, contest{j.name + " in " + language + ", " + work, j.shape, func(d *dataset) []contestant {
				ours, tsql, peers := d.players()
				if language == "T-SQL" {
					ours = tsql
				}
				return []contestant{entry(ours), entry(peers[0]), entry(peers[1])}
			}})
		}
		add("whole", func(p player) contestant {
			return contestant{run: p.script(j.upTo(p, len(j.steps))), compared: true}
		})
		for i, s := range j.steps {
			add(s.name, func(p player) contestant { return j.oneStep(p, i) })
		}
	}
	return all
}

func (j job) oneStep(p player, index int) contestant {
	s := j.steps[index]
	c := contestant{setup: []command{p.script(j.upTo(p, index))}, run: p.script(p.statement(s)), compared: true}
	if s.check != "" {
		check := p.script(s.check + ";")
		c.check = &check
	}
	return c
}

// upTo is the script of the load, and of the steps before one.
func (j job) upTo(p player, index int) string {
	columns := strings.Join(j.columns, " "+p.text+", ") + " " + p.text
	sql := "CREATE TABLE feed (" + columns + ");\n" + p.load + "\n"
	for _, s := range j.steps[:index] {
		sql += p.statement(s)
	}
	return sql
}

func (p player) statement(s step) string { return cmp.Or(p.spelling(s), s.snowflake) + ";\n" }

func (p player) script(sql string) command { return script(p.program, sql, p.flags...) }
