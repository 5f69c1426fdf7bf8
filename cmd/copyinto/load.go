package main

import (
	"context"
	"errors"
	"strings"
	"time"

	"copyinto/executor/autoload"
	"copyinto/executor/format/sniff"
	"copyinto/planner/plan"
	"copyinto/repl/client"
)

type loadCommand struct {
	File  string `arg:"" predictor:"file" help:"A path, a glob, a URL, or - for standard input."`
	Table string `required:"" placeholder:"NAME" help:"The target. It is created if it is missing."`

	Delimiter  string   `group:"The file" placeholder:"TEXT" help:"The field separator; tab or \\t for a tab, and none for one column."`
	Quote      *string  `group:"The file" placeholder:"CHAR" help:"The quote character, or none."`
	Header     *bool    `group:"The file" negatable:"" help:"Whether a row of column names comes before the data."`
	FirstRow   uint     `group:"The file" placeholder:"N" help:"The row where the data starts, from 1."`
	SkipLast   *int     `group:"The file" placeholder:"N" help:"Leave out the last N rows."`
	Encoding   string   `group:"The file" placeholder:"NAME" help:"The character set. Default: UTF-8, or what a byte-order mark says."`
	DateFormat string   `group:"The file" placeholder:"FORMAT" help:"dmy, mdy, ymd, a model such as DD/MM/YYYY, or serial for a spreadsheet's day numbers."`
	Decimal    string   `group:"The file" placeholder:"MARK" help:"The decimal mark: . or ,"`
	Null       []string `group:"The file" placeholder:"TEXT" sep:"none" help:"A text that stands for NULL. Repeatable."`

	Partial      bool          `group:"The load" help:"Keep the rows before the first bad one. Without it, all or nothing."`
	BatchSize    uint32        `group:"The load" default:"10000" help:"Rows in each commit, under --partial."`
	SingleBatch  bool          `group:"The load" help:"Commit once, whatever --batch-size says."`
	MaxErrors    uint32        `group:"The load" placeholder:"N" help:"How many bad rows to tolerate. Default: 0."`
	KeepNulls    bool          `group:"The load" default:"true" negatable:"" help:"Load an empty field as NULL, and not as the column's default. On by default."`
	FireTriggers bool          `group:"The load" help:"Run the table's insert triggers."`
	Timeout      time.Duration `group:"The load" default:"24h" help:"Give up after this long."`
	DryRun       bool          `group:"The load" help:"Check every row and load none. Implied without --db."`
	ShowSQL      bool          `group:"The load" name:"show-sql" help:"Print the CREATE TABLE and the load statement for --dialect, and load nothing."`

	sessionFlags
}

func (*loadCommand) Help() string {
	return `What you do not say is worked out from the file and reported: separator, header, titles, ` +
		`decimal commas, dates, and the types of a new table.

Examples:

  copyinto load orders.csv --table orders --db shop.db
  copyinto load 'exports/*.csv.gz' --table sales --db shop.db --max-errors 100
  copyinto load orders.csv --table orders --show-sql --dialect sqlserver`
}

func (l *loadCommand) request() (*autoload.Request, error) {
	request := &autoload.Request{
		File: l.File, Table: l.Table, Delimiter: strings.NewReplacer(`\t`, "\t", "tab", "\t").Replace(l.Delimiter),
		Encoding: l.Encoding, Quote: l.Quote, Header: l.Header, FirstRow: int(l.FirstRow), SkipLast: l.SkipLast,
		DateFormat: l.DateFormat, Decimal: l.Decimal, Nulls: l.Null, Partial: l.Partial, BatchSize: int64(l.BatchSize),
		MaxErrors: int64(l.MaxErrors), KeepNulls: l.KeepNulls, FireTriggers: l.FireTriggers,
		Timeout: l.Timeout, DryRun: l.DryRun,
	}
	if l.SingleBatch {
		request.BatchSize = 0
	}
	if l.Quote != nil && strings.EqualFold(*l.Quote, "none") {
		request.Quote = new("")
	}
	switch {
	case l.SkipLast != nil && *l.SkipLast < 0:
		return nil, errors.New("--skip-last is a number of rows")
	case l.Decimal != "" && l.Decimal != "." && l.Decimal != ",":
		return nil, errors.New("--decimal is . or ,")
	case l.DateFormat != "" && l.DateFormat != autoload.SerialDates && sniff.Order(l.DateFormat) == "":
		return nil, errors.New("--date-format is dmy, mdy, ymd, serial, or a model with a day, a month and a year")
	case request.Quote != nil &&
		(len(*request.Quote) > 1 || *request.Quote == request.Delimiter && request.Delimiter != ""):
		return nil, errors.New("--quote is one character other than the delimiter, or none")
	case strings.ContainsAny(request.Delimiter, "\r\n"):
		return nil, errors.New("--delimiter cannot hold a line break")
	}
	return request, nil
}

func (l *loadCommand) execute(ctx context.Context, process client.Process) (int, error) {
	request, err := l.request()
	if err != nil {
		return 0, usageError{err}
	}
	// Naming a URL is asking for it to be read.
	readNamedURL := func(o *client.Options) { o.Allow.RemoteRead = o.Allow.RemoteRead || plan.IsRemote(l.File) }
	return l.withClient(ctx, process, readNamedURL, func(c *client.Client) int {
		return c.Finish(ctx, c.Do(ctx, func() error {
			s := c.Session.ShownTo(c.Receiver(ctx))
			if l.ShowSQL {
				sql, err := autoload.Script(ctx, s, request)
				if sql != "" {
					c.Console.Text(strings.TrimSuffix(sql, "\n"))
				}
				return err
			}
			if c.Database.Temporary {
				request.DryRun = true
				s.Out.Note("this is a dry run, because there is no --db")
			} else if request.DryRun {
				s.Out.Note("this is a dry run: nothing is loaded")
			}
			result, err := autoload.Run(ctx, s, request)
			if result != nil {
				_, showErr := result.Show(s.Out, s.Scope.Settings)
				err = errors.Join(err, showErr)
			}
			return err
		}))
	})
}
