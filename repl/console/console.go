// Package console shows a session to its user: result sets on standard output, and all else on standard error.
package console

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"

	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
	"copyinto/repl/render"
)

// Console is a session.Receiver over two streams.
type Console struct {
	Stdout, Stderr io.Writer
	Style          render.Style
	// Dialect gives the dialect in use, whose vendor words the errors.
	Dialect func() dialect.Dialect
	// Secrets are those of the session.
	Secrets *grammar.Secrets
	// Terminal is set when standard error is one; Colour, when it may also be coloured.
	Terminal, Colour bool
	// Width, when set, gives the columns of that terminal.
	Width func() int
	// Failed, when set, is told of each error that Failure shows.
	Failed func(*diag.Error)

	// Warnings and Hazards count what has been shown. A hazard is also a warning.
	Warnings, Hazards int
	// Broken is set once standard output has refused a write.
	Broken bool

	buffer      *bufio.Writer
	last        reply
	bar         *progressbar.ProgressBar
	loadStarted time.Time
}

// ANSI styles.
const (
	red    = "1;31"
	yellow = "1;33"
	green  = "1;32"
	cyan   = "36"
	bold   = "1"
	mark   = "1;4;31"
	faint  = "2"
)

func (c *Console) paint(style, text string) string {
	if !c.Colour || text == "" {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

func (c *Console) line(style, label, text string) {
	c.clearProgress()
	if label != "" {
		label = c.paint(style, label+":") + " "
	}
	fmt.Fprintln(c.Stderr, label+c.shown(text))
}

// ResultSet shows rows in the chosen format.
func (c *Console) ResultSet(columns []rows.Column, cursor rows.Cursor, settings value.Settings) (int64, error) {
	c.clearProgress()
	if c.buffer == nil {
		c.buffer = bufio.NewWriterSize(nil, 64<<10)
	}
	c.buffer.Reset(c.results())
	count, err := c.show(columns, cursor, settings)
	if flushErr := c.buffer.Flush(); flushErr != nil {
		c.Broken = true
		return count, fmt.Errorf("the result cannot be written: %w", flushErr)
	}
	return count, err
}

// Affected shows a count of rows as sqlcmd does.
func (c *Console) Affected(count int64) {
	if count == 1 {
		c.Print("(1 row affected)")
		return
	}
	c.Print("(" + strconv.FormatInt(count, 10) + " rows affected)")
}

// Done shows nothing: a statement's results and errors speak for it.
func (c *Console) Done(session.Outcome) {}

// Print shows a line as it is.
func (c *Console) Print(text string) { c.line("", "", text) }

// Note shows a line of our own.
func (c *Console) Note(text string) { c.line(cyan, "note", text) }

// Hint shows something to type.
func (c *Console) Hint(text string) {
	if text != "" {
		c.line(cyan, "hint", text)
	}
}

// Warn shows a warning on one line, with its hint.
func (c *Console) Warn(warning *diag.Error, hazard bool) {
	c.countWarning(hazard)
	parts := append([]string{warning.Error()}, warning.Notes...)
	if warning.Hint != "" {
		parts = append(parts, warning.Hint)
	}
	c.line(yellow, "warning", strings.Join(parts, "; "))
}

func (c *Console) countWarning(hazard bool) {
	c.Warnings++
	if hazard {
		c.Hazards++
	}
}

// Error shows an error that the run goes on after. Only a syntax error gets an excerpt,
// since a load may report thousands of rows against one statement.
func (c *Console) Error(err *diag.Error) {
	c.report(err, err.In(c.Dialect()).Reach == diag.ReachCompile)
}

// Failure shows an error that ended a statement, with its place in the script.
func (c *Console) Failure(err *diag.Error) {
	if c.Failed != nil {
		c.Failed(err)
	}
	c.report(err, true)
}

func (c *Console) report(err *diag.Error, withPlace bool) {
	c.vendorLines(err)
	if withPlace && err.Source != nil {
		c.Print(fmt.Sprintf("at %s (%s)", err.Place(), c.Dialect()))
		c.excerpt(err)
	}
	c.advice(err)
}

// vendorLines prints what the vendor's client would, or our own wording where it has none.
func (c *Console) vendorLines(err *diag.Error) {
	c.companions(err.Before)
	switch wording := err.In(c.Dialect()); {
	case !wording.Vendor:
		c.line(red, "error", wording.Text)
	case c.Colour && wording.Level > 10:
		c.clearProgress()
		fmt.Fprintln(c.Stderr, c.paint(red, c.shown(err.Report(c.Dialect()))))
	default:
		c.Print(err.Report(c.Dialect()))
	}
	c.companions(err.After)
}

// companions prints the messages around an error, except those that only another vendor sends.
func (c *Console) companions(messages []*diag.Error) {
	for _, message := range messages {
		if message.Kind.Text != "" || message.In(c.Dialect()).Vendor {
			c.vendorLines(message)
		}
	}
}

func (c *Console) excerpt(err *diag.Error) {
	if !err.Span.IsZero() {
		fmt.Fprintln(c.Stderr, c.paint(faint, c.Secrets.Shown(err.Source).Excerpt(err.Span)))
	}
}

func (c *Console) advice(err *diag.Error) {
	for _, before := range err.Before {
		c.advice(before)
	}
	for _, note := range err.Notes {
		c.Note(note)
	}
	c.Hint(err.Hint)
}

// Finding shows a result of checking a script, as file:line:column.
func (c *Console) Finding(finding *diag.Error, isError bool) {
	style, severity := yellow, "warning"
	if isError {
		style, severity = red, "error"
	}
	c.line(style, c.shown(diag.Escape(finding.Place()))+": "+severity, finding.Error())
	c.excerpt(finding)
	// What explains a vendor's wording would only repeat ours.
	for _, note := range finding.Notes {
		if note != finding.Error() {
			c.Note(note)
		}
	}
	if finding.Hint != finding.Error() {
		c.Hint(finding.Hint)
	}
}
