package pipeline

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"copyinto/executor/cores"
	"copyinto/executor/files"
	"copyinto/executor/files/codec"
	"copyinto/executor/format/delimited"
	"copyinto/executor/format/record"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value/charset"
)

const (
	defaultChunkSize = 256 << 10
	// maxWorkers is past the number at which reading or writing sets the pace.
	maxWorkers = 8
	// inlineChunks are read before any goroutine starts, so a small load or a short peek starts none.
	inlineChunks = 2
	// fileCost is how many bytes of text cost about as much as opening a file.
	fileCost = 16 << 10
)

// Config describes one run of the pipeline.
type Config struct {
	// Ignored, unless nil, sees each row that is kept in spite of faults, with those. It lasts as long as the call.
	Ignored func(*fault.Reject)
	Plan    *plan.Load
	Table   Table
	Files   []*files.File
	// Format reads files that describe their own records; nil for delimited text.
	Format record.Format
	// NewRows makes a holder for the rows of a batch. When it is nil, rows are checked and counted only.
	NewRows func() Rows
	Now     time.Time
	// ChunkSize and Workers never change the result. Zero picks the default.
	ChunkSize, Workers int
}

// engine is all that is fixed for a run, and shared by its workers.
type engine struct {
	Config
	*program
	// kept is how many of a row's values a worker hands on.
	kept int
	// discards is set when nothing outside the workers reads a value.
	discards bool

	scanner *delimited.Scanner
	nulls   *delimited.Nulls
	// statedPage is the code page that the statement names, if the load looks for UTF-8 in it.
	statedPage *codec.Page
	// shape is that of every delimited file, until its header says more.
	shape shape
	// suspect marks the first bytes of fields that need more than conversion.
	suspect                                    [256]bool
	emptyIsNull, keepsQuotes, splitsCharacters bool
	// plainNumbers is set unless what looks like a number may be a NULL, or hold an escape.
	plainNumbers bool
}

func newEngine(config Config) (*engine, error) {
	p := config.Plan
	e := &engine{Config: config, program: compile(p, config.Table), kept: len(p.Columns)}
	if err := e.compileParsers(); err != nil {
		return nil, err
	}
	if e.needsOrder() {
		e.kept = e.stride
	}
	e.discards = e.NewRows == nil
	e.ChunkSize, e.Workers = sizes(e.ChunkSize, e.Workers)
	if stated := charset.Lookup(p.Format.Encoding); stated != nil && e.watches(fault.UTF8InCodePage) {
		e.statedPage = codec.PageOf(stated)
	}
	e.compileScanner()
	return e, nil
}

// sizes puts the defaults in the place of zeros.
func sizes(chunkSize, workers int) (int, int) {
	if chunkSize <= 0 {
		chunkSize = defaultChunkSize
	}
	if workers <= 0 {
		workers = min(cores.Count(), maxWorkers)
	}
	return min(chunkSize, delimited.MaxRecord/2), workers
}

func (e *engine) compileScanner() {
	format := &e.plan.Format
	e.scanner, e.nulls = delimited.NewGuided(format, e.guide()), delimited.NewNulls(format)
	e.suspect, e.splitsCharacters = e.nulls.Suspect, e.scanner.SplitsCharacters()
	e.emptyIsNull = !format.Delimited.EmptyIsText || e.nulls.Has("")
	e.keepsQuotes = e.watches(fault.QuotesKept) && (format.Delimited.Quote == "" || format.Delimited.Stream)
	e.suspect['"'] = e.suspect['"'] || e.keepsQuotes
	const numeric = "0123456789.-"
	marks := format.Delimited.Quote + format.Delimited.Escape + format.Delimited.EscapeUnquoted
	looksNumeric := func(text string) bool {
		return strings.Trim(text, numeric) == "" && strings.Trim(text, ".-") != ""
	}
	e.plainNumbers = !strings.ContainsAny(marks, numeric) && !slices.ContainsFunc(format.NullIf, looksNumeric)
	if e.plainNumbers && e.Format == nil {
		e.shortcutCasts()
	}
	e.shape = shape{width: max(format.Delimited.Width, 0), places: e.plan.Places(nil)}
	e.shape.index(e.fields)
}

func (e *engine) newBatch() *batch {
	b := &batch{ready: make(chan struct{}, 1)}
	if e.needsOrder() {
		b.rows = &Values{}
	} else if e.NewRows != nil {
		b.rows = e.NewRows()
	}
	return b
}

func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = errDefect.New(fmt.Sprint(cause))
	}
}
